#include "server/routes/query_keys.hpp"

#include "schema/json/json.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune {

/// Compiled in from server/assets.
const Files& asset_files();

namespace {

using KeysByRoute = std::map<const Route*, std::vector<std::string>>;

KeysByRoute documented_keys() {
    const Json api = parse_json(asset_files().at("openapi.json"));
    KeysByRoute keys;
    for (const Route& route : all_routes()) {
        const Json& operation = api.at("paths").at(route.path).at(lower_case(route.method));
        std::vector<std::string>& own = keys[&route];
        for (const Json& entry : operation.value("parameters", Json::array())) {
            const std::string shared = entry.value("$ref", "");
            const Json& parameter =
                shared.empty() ? entry : api.at(Json::json_pointer(shared.substr(1)));
            if (parameter.at("in") == "query") {
                own.push_back(parameter.at("name"));
            }
        }
    }
    return keys;
}

} // namespace

void check_query_keys(const Route& route, const Query& query) {
    // Proxies and monitors add keys of their own to the page's and the probes' addresses.
    if (query.empty() || !std::string_view(route.path).starts_with("/v1/")) {
        return;
    }
    static const KeysByRoute keys = documented_keys();
    const std::vector<std::string>& known = keys.at(&route);
    for (const auto& [key, value] : query) {
        if (!contains(known, key)) {
            throw InputError(
                fmt::format(R"(unknown query key "{}" ({}))", key,
                            known.empty() ? "this route takes none" : suggest(key, known, "keys")));
        }
    }
}

} // namespace crosstune
