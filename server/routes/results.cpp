// What is stored: kernels, platforms, measurements, and overviews of them.
#include "server/queries/measurement_pages.hpp"
#include "server/queries/summary.hpp"
#include "server/routes/route.hpp"
#include "server/store/platforms.hpp"

namespace crosstune::routes {
namespace {

Response kernels(Call& call) {
    return {.body = encode(KernelsReport{call.read(store::list_kernels), package::suite_names()})};
}

Response platforms(Call& call) {
    return {.body = encode(PlatformsReport{call.read(store::list_platforms, call.moment.now_ms)})};
}

std::vector<Status> parse_statuses(const std::string& text) {
    std::vector<Status> statuses;
    for (const std::string& name : split(text, ',')) {
        statuses.push_back(parse_enum<Status>(name));
    }
    return statuses;
}

queries::PageRequest page_request(const Call& call) {
    queries::PageRequest request{.after = call.integer("after", 1, std::int64_t{1} << 53)};
    request.limit = call.integer("limit", 1, 1000).value_or(request.limit);
    request.statuses = call.parsed("status", parse_statuses).value_or(request.statuses);
    request.settings = call.parsed("settings", decode<Settings>).value_or(request.settings);
    request.order =
        call.parsed("order", parse_enum<queries::MeasurementOrder>).value_or(request.order);
    return request;
}

Response measurements(Call& call) {
    const queries::PageRequest request = page_request(call);
    return call.read_json([&](store::Connection& db) {
        return queries::page_of(db, selection_of(db, call), request);
    });
}

Response summary(Call& call) {
    return call.read_json(
        [&](store::Connection& db) { return queries::summarise(db, selection_of(db, call)); });
}

Response explain(Call& call) {
    return call.read_json([&](store::Connection& db) {
        return queries::explain_selection(db, selection_of(db, call));
    });
}

Response rates(Call& call) { return call.read_json(queries::list_rates); }

} // namespace

std::vector<Route> result_routes() {
    return {{"GET", "/v1/kernels", Access::reader, kernels},
            {"GET", "/v1/platforms", Access::reader, platforms},
            {"GET", "/v1/measurements", Access::reader, measurements},
            {"GET", "/v1/summary", Access::reader, summary},
            {"GET", "/v1/explain", Access::reader, explain},
            {"GET", "/v1/rates", Access::reader, rates}};
}

} // namespace crosstune::routes
