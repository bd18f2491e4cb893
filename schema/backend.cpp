#include "schema/backend.hpp"

namespace crosstune::inline schema {

std::vector<Backend> all_backends(bool (*wanted)(Backend)) {
    std::vector<Backend> backends;
    for (const BackendTraits& row : backend_table) {
        if (row.backend != Backend::unknown && (wanted == nullptr || wanted(row.backend))) {
            backends.push_back(row.backend);
        }
    }
    return backends;
}

std::vector<std::string> names_of_values(Backend /*tag*/) { return names_of(backend_table); }

} // namespace crosstune::inline schema
