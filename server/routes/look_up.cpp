#include "server/routes/look_up.hpp"

#include "server/queries/look_up.hpp"
#include "server/queries/misses.hpp"
#include "server/queries/results/selection.hpp"
#include "server/routes/http_headers.hpp"
#include "server/routes/memory.hpp"
#include "tuner/lookup/writing/header.hpp"
#include "tuner/lookup/writing/variants.hpp"

#include <fmt/core.h>

namespace crosstune::routes {
namespace {

LookUpRequest request_of(const Call& call) {
    return {.kernel = call.required("kernel"),
            .platform = call.optional("platform"),
            .problem = queries::asked_problem(call.optional("problem")),
            .backend = call.parsed("backend", parse_enum<Backend>),
            .device = call.optional("device"),
            .limits = call.parsed("limits", parse_problem).value_or(ResourceLimits{}),
            .manifest = call.optional("manifest"),
            .within = call.parsed("within", parse_share)};
}

Response response_to(Call& call, queries::LookUpAnswer answer) {
    call.freshness = std::move(answer.freshness);
    return {.body = std::move(answer.json)};
}

std::optional<Response> best_at_once(Call& call) {
    auto answer = queries::look_up_in_memory(call.memory.summaries, request_of(call));
    return answer ? std::optional(response_to(call, std::move(*answer))) : std::nullopt;
}

Response best(Call& call) {
    const LookUpRequest request = request_of(call);
    return response_to(call, call.read([&](store::Connection& db) {
        return queries::look_up_best(db, call.memory.summaries, request, call.memory.is_kept_up);
    }));
}

Response best_of_many(Call& call) {
    const auto questions = decode<LookUpBatch>(call.body).questions;
    if (questions.size() > max_batch_items) {
        throw InputError(fmt::format("questions: ask at most {} at a time", max_batch_items));
    }
    LookUpResults results;
    call.database.read([&](store::Connection& db) {
        for (const LookUpRequest& request : questions) {
            LookUpResult& result = results.answers.emplace_back();
            try {
                const auto quick = queries::look_up_in_memory(call.memory.summaries, request);
                result.best = decode<LookUpReport>(
                    quick ? quick->json
                          : queries::look_up_best(db, call.memory.summaries, request,
                                                  call.memory.is_kept_up)
                                .json);
            } catch (const Error&) {
                result.error = decode<ErrorReport>(fault_response().body);
            }
        }
    });
    return {.body = encode(results)};
}

Response report_misses(Call& call) {
    const auto misses = decode<MissBatch>(call.body);
    call.database.write(
        [&](store::Connection& db) { queries::store_misses(db, misses, call.moment.now_ms); });
    return {.status = 204};
}

Response list_misses(Call& call) { return call.read_json(queries::open_misses); }

std::string settings_text(store::Connection& db, Call& call, bool as_header) {
    const queries::Selection selection = selection_of(db, call);
    queries::FileScope scope{.platforms = selection.absent,
                             .variants = call.parsed("variants", decode<std::vector<Settings>>)};
    if (!call.optional("problem").empty()) {
        scope.problem = selection.problem;
    }
    for (const store::Series& series :
         call.list("platforms").empty() ? std::vector<store::Series>{} : selection.series) {
        scope.platforms.push_back(series.platform.name);
    }
    queries::Summaries& summaries = call.memory.summaries;
    if (as_header && !scope.variants) {
        scope.variants = lookup::covering_variants(
            lookup::SettingsIndex(
                summaries.of(selection.stored, scope)->file(db, selection.stored)),
            threshold_of(call));
    }
    if (as_header && scope.variants->empty()) {
        throw NotFound(selection.stored.kernel.name + " has no settings that are known to work");
    }
    call.freshness = summaries.revisions.freshness(db, selection.stored.kernel.name);
    const SettingsFile file = summaries.of(selection.stored, scope)->file(db, selection.stored);
    return as_header ? lookup::header_text(file, selection.stored.kernel) : encode(file) + "\n";
}

} // namespace

Response export_settings(Call& call, const std::string& format) {
    const bool as_header = format == "header";
    return {.body = call.read(
                [&](store::Connection& db) { return settings_text(db, call, as_header); }),
            .content_type = as_header ? "text/plain; charset=utf-8" : "application/json"};
}

std::vector<Route> look_up_routes() {
    return {{"GET", "/v1/best", Access::reader, best, Route::Urgency::look_up, best_at_once},
            {"POST", "/v1/look-ups", Access::reader, best_of_many, Route::Urgency::look_up},
            {"GET", "/v1/misses", Access::reader, list_misses},
            {"POST", "/v1/misses", Access::any_token, report_misses}};
}

} // namespace crosstune::routes
