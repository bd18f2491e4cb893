#include "server/routes/route.hpp"

#include "schema/errors.hpp"
#include "schema/text.hpp"

namespace crosstune {

std::string Call::optional(const std::string& name) const {
    const auto found = query.find(name);
    return found == query.end() ? "" : found->second;
}

std::vector<std::string> Call::list(const std::string& name, char separator) const {
    const std::string value = optional(name);
    return value.empty() ? std::vector<std::string>{} : split(value, separator);
}

std::string Call::required(const std::string& name) const {
    std::string value = optional(name);
    if (value.empty()) {
        throw InputError("the query needs " + name + "=");
    }
    return value;
}

const std::vector<Route>& all_routes() {
    static const std::vector<Route> routes = [] {
        std::vector<Route> all;
        for (const auto& group : {result_routes(), portability_routes(), exchange_routes(),
                                  sweep_routes(), agent_routes(), operation_routes()}) {
            all.insert(all.end(), group.begin(), group.end());
        }
        return all;
    }();
    return routes;
}

} // namespace crosstune
