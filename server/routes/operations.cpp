#include "schema/json/openapi.hpp"
#include "schema/json/wire.hpp"
#include "schema/reports/fleet.hpp"
#include "server/routes/route.hpp"
#include "server/upkeep/metrics.hpp"
#include "system/errors.hpp"

#include <algorithm>

namespace crosstune::routes {

/// Compiled in from server/assets.
const Files& asset_files();

namespace {

/// Without a dashboard, the page says how to get one.
Response front_page(Call& call) {
    return {.body = (call.dashboard.empty() ? asset_files() : call.dashboard).at("index.html"),
            .content_type = "text/html; charset=utf-8"};
}

Response asset(Call& call) {
    static const std::map<std::string, std::string> types{{".css", "text/css; charset=utf-8"},
                                                          {".js", "text/javascript; charset=utf-8"},
                                                          {".svg", "image/svg+xml"},
                                                          {".txt", "text/plain; charset=utf-8"}};
    const auto type = types.find(std::filesystem::path(call.id).extension());
    const auto file = call.dashboard.find(call.id);
    if (type == types.end() || file == call.dashboard.end()) {
        throw NotFound("the dashboard has no file " + call.id);
    }
    return {.body = file->second, .content_type = type->second};
}

bool always_needs_token(std::string_view name) {
    return std::ranges::any_of(all_routes(), [&](const Route& route) {
        return route.access > Access::reader && route.name() == name;
    });
}

Response openapi(Call& /*call*/) {
    static const std::string document = openapi_document(always_needs_token);
    return {.body = document};
}

Response health(Call& call) {
    call.read([](store::Connection& db) { return db.integer("SELECT count(*) FROM identity"); });
    return {.body =
                encode(HealthReport{call.database.write_record().disk_full ? "disk_full" : "ok"})};
}

Response metrics(Call& call) {
    return {.body = upkeep::metrics_text(call.database, *call.traffic, call.moment.now_ms),
            .content_type = "text/plain; version=0.0.4"};
}

} // namespace

std::vector<Route> operation_routes() {
    return {{"GET", "/", Access::anyone, front_page},
            {"GET", "/assets/{id}", Access::anyone, asset},
            {"GET", "/healthz", Access::anyone, health},
            {"GET", "/v1/openapi.json", Access::anyone, openapi},
            {"GET", "/metrics", Access::reader, metrics}};
}

} // namespace crosstune::routes
