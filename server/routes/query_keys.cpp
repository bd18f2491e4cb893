#include "server/routes/query_keys.hpp"

#include "schema/json/openapi.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::routes {

void check_query_keys(const Route& route, const Query& query) {
    // Proxies and monitors add keys of their own to the page's and the probes' addresses.
    if (query.empty() || !std::string_view(route.path).starts_with("/v1/")) {
        return;
    }
    const std::vector<std::string> known =
        documented_query_keys(fmt::format("{} {}", route.method, route.path));
    for (const auto& [key, value] : query) {
        if (!contains(known, key)) {
            throw InputError(
                fmt::format(R"(unknown query key "{}" ({}))", key,
                            known.empty() ? "this route takes none" : suggest(key, known, "keys")));
        }
    }
}

} // namespace crosstune::routes
