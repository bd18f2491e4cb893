#include "server/queries/look_up.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/look_up_report.hpp"
#include "server/queries/results/selection.hpp"
#include "server/queries/results/series_results.hpp"
#include "server/store/platforms.hpp"
#include "tuner/lookup/look_up.hpp"

#include <algorithm>

namespace crosstune::queries {
namespace {

/// Settings files hold no messages, so the reason is added here. Empty if it has not failed.
std::string default_failure(store::Connection& db, const Selection& selection,
                            const store::Series& series) {
    const auto usual = measured_default(selection.stored, series);
    const auto reason =
        usual ? results_of(db, selection.stored, series)->compare(encode(*usual), true).reason
              : std::nullopt;
    return reason ? ": " + *reason : "";
}

/// Replaces the best with the point of its front that takes the least energy within that time.
void choose_frugal(BestReport& best, double within) {
    const double longest_ns = best.front.front().time_ns * (1 + within);
    const FrontPoint& chosen =
        *(std::ranges::upper_bound(best.front, longest_ns, {}, &FrontPoint::time_ns) - 1);
    if (chosen.settings != best.settings) {
        best.settings = chosen.settings;
        best.time_ns = chosen.time_ns;
        best.gain = best.default_time_ns = std::nullopt;
        best.time_interval_ns = best.gain_interval = std::nullopt;
        best.conversion.reset();
        best.near_ties.clear();
    }
}

PlatformDescription asking_platform(const LookUpRequest& request, const std::string& name) {
    return {.name = name,
            .backend = request.backend.value_or(Backend::unknown),
            .device = request.device};
}

/// Does what a fall-back must wait for.
void prepare_fall_back(store::Connection& db, KernelSummary& summary,
                       const store::StoredKernel& stored, bool is_kept_up) {
    summary.note_changes(db, stored);
    if (!is_kept_up || summary.is_small()) {
        summary.update(db, stored);
    } else if (summary.awaits_series()) {
        summary.update_series(db);
    }
}

LookUpAnswer look_up_stored(store::Connection& db, Summaries& summaries,
                            const LookUpRequest& request, bool is_kept_up) {
    const Selection selection =
        find_selection(db, request.kernel, request.problem, {}, request.manifest);
    if (request.platform.empty()) {
        throw InputError("the query needs platform=");
    }
    const std::string name = store::platform_name(db, request.platform);
    const auto series = std::ranges::find(
        selection.series, name, [](const store::Series& one) { return one.platform.name; });
    const bool was_tried = series != selection.series.end();
    // A platform's own best needs none of the other results.
    std::optional<BestReport> own =
        was_tried ? best_of(db, selection.stored, *series) : std::nullopt;
    if (request.within) {
        if (!own || own->front.empty() || !request.limits.empty() || *request.within < 0) {
            throw NotFound(
                R"(within: it takes no limits, and a sweep of this problem and platform with "objective": ["time", "energy"])");
        }
        choose_frugal(*own, *request.within);
    }
    const store::Freshness freshness =
        summaries.revisions.freshness(db, selection.stored.kernel.name);
    if (own && request.limits.empty()) {
        return {encode(exact_report(*own, selection.stored, series->platform)), freshness};
    }
    const std::shared_ptr<KernelSummary> summary = summaries.of(selection.stored);
    // The keeper has only the latest version of each kernel.
    prepare_fall_back(
        db, *summary, selection.stored,
        is_kept_up && request.manifest.empty() &&
            (!contains(request.kernel, '@') ||
             store::find_kernel(db, selection.stored.kernel.name).id == selection.stored.id));
    const store::Freshness if_settled = summary->is_settled() ? freshness : store::Freshness{};
    Choice choice = [&] {
        const KernelSummary::View view = summary->view();
        return view
            .look_up_on(asking_platform(request, name.empty() ? request.platform : name),
                        request.limits)
            ->choice(selection.problem);
    }();
    if (!choice.match) {
        throw NotFound(*choice.note + (was_tried ? default_failure(db, selection, *series) : ""));
    }
    return {encode(own && own->settings == choice.settings
                       ? exact_report(*own, selection.stored, series->platform)
                       : fall_back_report(choice, selection.problem, selection.stored,
                                          was_tried ? &series->platform : nullptr)),
            if_settled};
}

/// By the rules of `store::platform_name`, but the name itself if no platform has it.
std::string known_name(const lookup::SettingsIndex& index, const std::string& name) {
    if (index.was_tried(name)) {
        return name;
    }
    const PlatformDescription* known = lookup::recognise({name}, index.file().platforms);
    return known != nullptr ? known->name : name;
}

} // namespace

std::optional<LookUpAnswer> look_up_in_memory(const Summaries& summaries,
                                              const LookUpRequest& request) {
    // A comma is left out of a stored name, and a size with no name asks for a problem with none.
    if (!request.manifest.empty() || request.within || request.platform.empty() ||
        contains(request.platform, ',') || request.problem.contains("")) {
        return std::nullopt;
    }
    const auto followed = summaries.find_followed(request.kernel);
    const auto view = followed ? followed->summary->try_view() : std::nullopt;
    if (!view) {
        return std::nullopt;
    }
    const KernelSummary& summary = *followed->summary;
    const SummaryTable& table = view->table();
    Problem problem = table.index().whole_problem(request.problem);
    const std::string name = known_name(table.index(), request.platform);
    const SummaryTable::SeriesPart* series = table.find(to_text(problem), name);
    if (series != nullptr && !series->is_current()) {
        return std::nullopt;
    }
    if (series != nullptr && series->best && request.limits.empty()) {
        return LookUpAnswer{series->summary.report, followed->freshness};
    }
    const bool is_settled = summary.is_settled();
    if (!is_settled && (summary.is_small() || summary.awaits_series() || !followed->is_latest)) {
        return std::nullopt;
    }
    const auto look_up = view->look_up_on(asking_platform(request, name), request.limits);
    const std::optional<lookup::Pick> pick = look_up->pick(problem, lookup::Effort::little);
    if (!pick) {
        return std::nullopt;
    }
    const Outline& outline = *table.outline();
    const bool is_best = series != nullptr && series->best &&
                         table.index().file().settings[*series->best] == *pick->settings;
    return LookUpAnswer{
        is_best
            ? series->summary.report
            : encode(fall_back_report(
                  look_up->choice_of(*pick), std::move(problem), outline.stored,
                  series == nullptr ? nullptr : &outline.platforms.at(series->platform).platform)),
        is_settled ? followed->freshness : store::Freshness{}};
}

LookUpAnswer look_up_best(store::Connection& db, Summaries& summaries, const LookUpRequest& request,
                          bool is_kept_up) {
    if (is_kept_up && request.manifest.empty()) {
        const std::shared_ptr<KernelSummary> summary = summaries.follow(db, request.kernel).summary;
        if (summary->awaits_series() && (summary->is_whole() || summary->is_small())) {
            summary->update_series(db);
        }
        if (std::optional<LookUpAnswer> answer = look_up_in_memory(summaries, request)) {
            return std::move(*answer);
        }
    }
    return look_up_stored(db, summaries, request, is_kept_up);
}

} // namespace crosstune::queries
