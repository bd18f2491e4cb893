#include "server/routes/route.hpp"

#include "schema/json/openapi.hpp"
#include "schema/reports/advice.hpp"
#include "server/queries/results/selection.hpp"
#include "server/routes/http_headers.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/analysis/limits.hpp"

#include <fmt/core.h>

#include <cmath>

namespace crosstune::routes {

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

std::optional<std::int64_t> Call::integer(const std::string& name, std::int64_t lowest,
                                          std::int64_t highest) const {
    const std::string text = optional(name);
    const auto value = parse_integer(text);
    if (!text.empty() && (!value || *value < lowest || *value > highest)) {
        throw InputError(fmt::format(R"({}: "{}" is not a whole number from {} to {})", name, text,
                                     lowest, highest));
    }
    return value;
}

queries::Selection selection_of(store::Connection& db, const Call& call) {
    return queries::find_selection(db, call.required("kernel"),
                                   queries::asked_problem(call.optional("problem")),
                                   call.list("platforms"), call.optional("manifest"));
}

queries::MeasurementFilter filter_of(const Call& call) {
    const auto parse_statuses = [](const std::string& text) {
        std::vector<Status> statuses;
        for (const std::string& name : split(text, ',')) {
            statuses.push_back(parse_enum<Status>(name));
        }
        return statuses;
    };
    return {call.parsed("status", parse_statuses).value_or(std::vector<Status>{}),
            call.parsed("where", analysis::parse_limits).value_or(ParameterLimits{})};
}

bool wants_figure(const Call& call) {
    const std::string format = call.optional("format");
    if (!format.empty() && format != "json" && format != "svg") {
        throw InputError("format: give json or svg");
    }
    return format == "svg";
}

Response figure_response(const figures::Figure& figure) {
    return {.body = figure.svg, .content_type = "image/svg+xml"};
}

double threshold_of(const Call& call) {
    const std::string given = call.optional("threshold");
    const double threshold =
        given.empty() ? AdviceHeading{}.threshold : parse_real(given).value_or(0);
    if (std::isnan(threshold) || threshold <= 0 || threshold > 1) {
        throw InputError("threshold: give a share above 0 and up to 1, such as 0.9");
    }
    return threshold;
}

Response event_response(const std::string& name, const std::string& data) {
    return {.body = fmt::format("event: {}\ndata: {}\n\n", name, data),
            .content_type = std::string(event_stream_type)};
}

void check_query_keys(const Route& route, const Query& query) {
    // Proxies and monitors add keys of their own to the page's and the probes' addresses.
    if (query.empty() || !std::string_view(route.path).starts_with("/v1/")) {
        return;
    }
    static const auto keys_by_route = [] {
        std::map<const Route*, std::vector<std::string>> keys;
        for (const Route& one : all_routes()) {
            keys[&one] = documented_query_keys(one.name());
        }
        return keys;
    }();
    const std::vector<std::string>& known = keys_by_route.at(&route);
    for (const auto& [key, value] : query) {
        if (!contains(known, key)) {
            throw InputError(
                fmt::format(R"(unknown query key "{}" ({}))", key,
                            known.empty() ? "this route takes none" : suggest(key, known, "keys")));
        }
    }
}

const std::vector<Route>& all_routes() {
    static const std::vector<Route> routes = [] {
        std::vector<Route> all;
        for (const auto& group :
             {look_up_routes(), result_routes(), portability_routes(), exchange_routes(),
              sweep_routes(), fleet_routes(), agent_routes(), node_kind_routes(), token_routes(),
              upkeep_routes(), operation_routes()}) {
            all.insert(all.end(), group.begin(), group.end());
        }
        return all;
    }();
    return routes;
}

} // namespace crosstune::routes
