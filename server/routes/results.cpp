// What is stored: kernels, platforms, measurements, and overviews of them.
#include "server/queries/measurement_pages.hpp"
#include "server/queries/overviews/overviews.hpp"
#include "server/routes/memory.hpp"
#include "server/routes/route.hpp"
#include "server/store/platforms.hpp"
#include "tuner/analysis/limits.hpp"

namespace crosstune::routes {
namespace {

Response kernels(Call& call) {
    return {.body = encode(KernelsReport{call.read(store::list_kernels), package::suite_names()})};
}

Response platforms(Call& call) {
    return {.body = encode(PlatformsReport{call.read(store::list_platforms, call.moment.now_ms)})};
}

queries::PageRequest page_request(const Call& call) {
    constexpr std::int64_t largest = std::int64_t{1} << 53;
    queries::PageRequest request{.filter = filter_of(call),
                                 .after = call.integer("after", 1, largest)};
    request.skip = call.integer("skip", 0, largest).value_or(0);
    request.limit = call.integer("limit", 1, 1000).value_or(request.limit);
    request.settings = call.parsed("settings", decode<Settings>).value_or(request.settings);
    request.order =
        call.parsed("order", parse_enum<queries::MeasurementOrder>).value_or(request.order);
    return request;
}

Response measurements(Call& call) {
    const queries::PageRequest request = page_request(call);
    return call.read_json([&](store::Connection& db) {
        return queries::page_of(db, call.tables, selection_of(db, call), request);
    });
}

Response summary(Call& call) {
    return call.read_json([&](store::Connection& db) {
        return queries::summarise(db, call.tables, selection_of(db, call), filter_of(call).limits);
    });
}

Response explain(Call& call) {
    const ParameterLimits limits = filter_of(call).limits;
    const ExplanationReport report = call.read([&](store::Connection& db) {
        return queries::explain_selection(db, call.tables, selection_of(db, call), limits);
    });
    return wants_figure(call)
               ? figure_response(figures::importance_figure(report, analysis::limits_text(limits)))
               : Response{.body = encode(report)};
}

Response heat_map(Call& call) {
    return call.read_json([&](store::Connection& db) {
        return queries::heat_map_of(
            queries::spaces_of(db, call.tables, selection_of(db, call), filter_of(call).limits),
            call.required("x"), call.required("y"));
    });
}

Response history(Call& call) {
    return call.read_json([&](store::Connection& db) {
        return queries::history_of(db, selection_of(db, call), call.list("platforms").empty());
    });
}

Response rates(Call& call) {
    return call.read_json(
        [&](store::Connection& db) { return queries::list_rates(db, call.memory.summaries); });
}

} // namespace

std::vector<Route> result_routes() {
    return {{"GET", "/v1/kernels", Access::reader, kernels},
            {"GET", "/v1/platforms", Access::reader, platforms},
            {"GET", "/v1/measurements", Access::reader, measurements},
            {"GET", "/v1/summary", Access::reader, summary},
            {"GET", "/v1/explain", Access::reader, explain},
            {"GET", "/v1/heatmap", Access::reader, heat_map},
            {"GET", "/v1/history", Access::reader, history},
            {"GET", "/v1/rates", Access::reader, rates}};
}

} // namespace crosstune::routes
