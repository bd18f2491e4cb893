#include "schema/json/wire.hpp"
#include "server/queries/measurement_pages.hpp"
#include "server/queries/results/points.hpp"
#include "server/queries/summary.hpp"
#include "server/routes/route.hpp"

namespace crosstune {
namespace {

/// What `parse` makes of a query's value, with the value's name in front of any refusal.
template <class Parse>
auto parsed(const Call& call, const std::string& name, Parse parse) {
    try {
        return parse(call.optional(name));
    } catch (const InputError& error) {
        throw InputError(name + ": " + error.what());
    }
}

std::vector<Status> parse_statuses(const std::string& text) {
    std::vector<Status> statuses;
    for (const std::string& name : split(text, ',')) {
        statuses.push_back(parse_enum<Status>(name));
    }
    return statuses;
}

PageRequest page_request(const Call& call) {
    PageRequest request{.after = call.integer("after", 1, std::int64_t{1} << 53)};
    request.limit = call.integer("limit", 1, 1000).value_or(request.limit);
    if (!call.optional("status").empty()) {
        request.statuses = parsed(call, "status", parse_statuses);
    }
    if (!call.optional("settings").empty()) {
        request.settings = parsed(call, "settings", decode<Settings>);
    }
    if (!call.optional("order").empty()) {
        request.order = parsed(call, "order", parse_enum<MeasurementOrder>);
    }
    return request;
}

Response measurements(Call& call) {
    const PageRequest request = page_request(call);
    return {.body = encode(call.read(
                [&](Connection& db) { return page_of(db, selection_of(db, call), request); }))};
}

Response summary(Call& call) {
    return {.body = encode(
                call.read([&](Connection& db) { return summarise(db, selection_of(db, call)); }))};
}

Response explain(Call& call) {
    return {.body = encode(call.read(
                [&](Connection& db) { return explain_selection(db, selection_of(db, call)); }))};
}

Response rates(Call& call) { return {.body = encode(call.read(list_rates))}; }

} // namespace

std::vector<Route> measurement_routes() {
    return {{"GET", "/v1/measurements", Access::reader, measurements},
            {"GET", "/v1/summary", Access::reader, summary},
            {"GET", "/v1/explain", Access::reader, explain},
            {"GET", "/v1/rates", Access::reader, rates}};
}

} // namespace crosstune
