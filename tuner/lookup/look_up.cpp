#include "tuner/lookup/look_up.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::lookup {
namespace {

const PlatformDescription* most_similar(const SettingsIndex& settings_index,
                                        const PlatformDescription& platform) {
    const PlatformDescription* found = nullptr;
    std::optional<Likeness> highest;
    for (const std::string& name : settings_index.tuned()) {
        if (const auto likeness = likeness_of(platform, settings_index.platform(name));
            likeness > highest) {
            highest = likeness;
            found = &settings_index.platform(name);
        }
    }
    return found;
}

/// For a platform of which only the name is known.
Backend likely_backend(const SettingsIndex& settings_index, const PlatformDescription* similar) {
    if (similar != nullptr) {
        return similar->backend;
    }
    std::optional<Backend> lowest; // The host's, if the kernel was tuned there.
    for (const std::string& name : settings_index.tuned()) {
        lowest = std::min(lowest.value_or(Backend::unknown), settings_index.platform(name).backend);
    }
    return lowest.value_or(settings_index.spaces().empty()
                               ? Backend::unknown
                               : settings_index.spaces()[0].backends()[0]);
}

std::string remark_on_unknown(const SettingsIndex& settings_index,
                              const PlatformDescription& platform,
                              const PlatformDescription* similar) {
    std::string hint =
        suggest(title_of(platform), names_of(settings_index.file().platforms), "platforms");
    if (!hint.ends_with('?') && similar != nullptr) {
        hint = fmt::format(R"(the most similar is "{}")", similar->name);
    }
    return fmt::format(R"(unknown platform "{}" ({}))", title_of(platform), hint);
}

/// Replaces the question's platform with all that is known of it.
void identify(const SettingsIndex& settings_index, Question& question, Choice& choice) {
    PlatformDescription& platform = question.platform;
    if (const PlatformDescription* known =
            recognise(platform, settings_index.file().platforms, settings_index.tuned())) {
        const Backend stated = platform.backend;
        platform = *known;
        platform.backend = known->backend == Backend::unknown ? stated : known->backend;
    } else {
        choice.platform_known = false;
        choice.note =
            remark_on_unknown(settings_index, platform, most_similar(settings_index, platform));
    }
    choice.platform = title_of(platform);
    if (platform.backend == Backend::unknown && !settings_index.spaces().empty()) {
        platform.backend = likely_backend(settings_index, most_similar(settings_index, platform));
    }
}

std::optional<Pick> first_step(const Steps& steps, const std::vector<std::string>& trusted) {
    if (auto own = steps.own()) {
        return own;
    }
    if (auto similar = trusted.empty() ? std::nullopt : steps.similar();
        similar && contains(trusted, similar->step())) {
        return similar;
    }
    auto portable = steps.portable();
    return portable ? portable : steps.by_default();
}

void account_for(const Pick& pick, const SettingsFile& file, Choice& choice) {
    for (const Outcome* outcome : pick.from) {
        choice.from_platforms.push_back(outcome->platform);
        if (!choice.measured_at ||
            (outcome->measured_at && outcome->measured_at < choice.measured_at)) {
            choice.measured_at = outcome->measured_at;
        }
    }
    if (pick.problem != nullptr) {
        choice.from_problem = *pick.problem;
    }
    if (pick.match == Match::exact || pick.match == Match::runner_up) {
        choice.expected_loss = choice.worst_loss = 1 - pick.efficiency;
    } else if (const auto loss = file.losses.find(pick.step()); loss != file.losses.end()) {
        choice.expected_loss = loss->second.mean;
        choice.worst_loss = loss->second.worst;
        choice.trials = loss->second.trials;
    }
}

} // namespace

Choice look_up(const SettingsIndex& settings_index, Question question) {
    const SettingsFile& file = settings_index.file();
    Choice choice;
    choice.kernel = file.kernel;
    choice.version = file.version;
    identify(settings_index, question, choice);

    const Steps steps(settings_index, question);
    const std::optional<Pick> pick = first_step(steps, file.trusted);
    if (!pick) {
        choice.note = fmt::format("{} has no best on {}, and {}", file.kernel, choice.platform,
                                  steps.why_no_default());
        return choice;
    }
    choice.match = pick->match;
    choice.settings = pick->settings;
    account_for(*pick, file, choice);
    if (pick->match == Match::runner_up) {
        choice.note = steps.why_not_best(*pick);
    }
    if (settings_index.spaces().empty() && !question.limits.empty()) {
        choice.note = (choice.note ? *choice.note + "; " : "") +
                      "imported results have no launch sizes, so the limits were not checked";
    }
    const Backend backend = question.platform.backend;
    if (const BackendSpace* space = settings_index.space_on(backend)) {
        choice.library_settings = library_settings_of(space->kernel());
    }
    if (const auto& variants = question.variants) {
        choice.variant =
            std::ranges::find(*variants, settings_index.compiled_part(backend, pick->settings)) -
            variants->begin();
    }
    return choice;
}

std::string origin_text(const Provenance& provenance) {
    const Problem problem = provenance.from_problem.value_or(Problem{});
    return join(provenance.from_platforms) + (problem.empty() ? "" : " at " + to_text(problem));
}

LookUpReport report_of(const Choice& choice, const Problem& problem) {
    BestReport best{.kernel = choice.kernel,
                    .version = choice.version,
                    .platform = choice.platform,
                    .problem = problem,
                    .match = choice.match.value(),
                    .settings = choice.settings,
                    .verified_by = "unknown",
                    .measured_at = choice.measured_at};
    return {std::move(best), static_cast<const Provenance&>(choice)};
}

} // namespace crosstune::lookup
