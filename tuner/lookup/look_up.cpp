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
Choice identify(const SettingsIndex& settings_index, Question& question) {
    Choice choice;
    choice.kernel = settings_index.file().kernel;
    choice.version = settings_index.file().version;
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
    if (const BackendSpace* space = settings_index.space_on(platform.backend)) {
        choice.library_settings = library_settings_of(space->kernel());
    }
    return choice;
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

Origin origin_of(const Pick& pick, const SettingsIndex& settings_index, const std::string& asking) {
    Origin origin;
    if (pick.from != nullptr) {
        origin.add(*pick.from);
    } else if (pick.problem != nullptr) {
        const std::size_t position = pick.settings - settings_index.file().settings.data();
        const auto order = settings_index.portable(*pick.problem, asking);
        origin = position == order->positions.front()
                     ? order->of_first
                     : lookup::origin_of(*pick.problem, position, asking);
    }
    return origin;
}

void add_losses(const Pick& pick, const SettingsFile& file, Choice& choice) {
    if (pick.match == Match::exact || pick.match == Match::runner_up) {
        choice.expected_loss = choice.worst_loss = 1 - pick.efficiency;
    } else if (const auto loss = file.losses.find(pick.step()); loss != file.losses.end()) {
        choice.expected_loss = loss->second.mean;
        choice.worst_loss = loss->second.worst;
        choice.trials = loss->second.trials;
    }
}

} // namespace

PlatformLookUp::PlatformLookUp(const SettingsIndex& settings_index, Question question)
    : index_(settings_index), has_limits_(!question.limits.empty()),
      heading_(identify(settings_index, question)), asker_(settings_index, question) {}

std::optional<Pick> PlatformLookUp::pick(const Problem& problem, Effort effort) const {
    const Steps steps(index_, asker_, problem, Hidden::nothing, effort);
    std::optional<Pick> found = first_step(steps, index_.file().trusted);
    return steps.gave_up() ? std::nullopt : std::move(found);
}

Choice PlatformLookUp::choice_of(const Pick& pick) const {
    Choice choice = heading_;
    choice.match = pick.match;
    choice.settings = *pick.settings;
    Origin origin = origin_of(pick, index_, asker_.platform.name);
    choice.from_platforms = std::move(origin.platforms);
    choice.measured_at = std::move(origin.measured_at);
    if (pick.problem != nullptr) {
        choice.from_problem = pick.problem->problem;
    }
    add_losses(pick, index_.file(), choice);
    if (pick.match == Match::runner_up) {
        // A file for some variants has no others.
        const bool lacks_best = pick.from->efficiency.front() < 1 ||
                                (asker_.variants && !asker_.is_compiled[pick.from->ranked.front()]);
        choice.note = lacks_best ? "the best is of a variant that this program was not compiled "
                                   "with; export its header again"
                                 : "the best is beyond the device's limits";
    }
    if (index_.spaces().empty() && has_limits_) {
        choice.note = (choice.note ? *choice.note + "; " : "") +
                      "imported results have no launch sizes, so the limits were not checked";
    }
    if (const auto& variants = asker_.variants) {
        choice.variant = std::ranges::find(*variants, index_.compiled_part(asker_.platform.backend,
                                                                           choice.settings)) -
                         variants->begin();
    }
    return choice;
}

Choice PlatformLookUp::choice(const Problem& problem) const {
    if (const std::optional<Pick> found = pick(problem)) {
        return choice_of(*found);
    }
    Choice choice = heading_;
    choice.library_settings.clear();
    choice.note = fmt::format("{} has no best on {}, and {}", choice.kernel, choice.platform,
                              Steps(index_, asker_, problem).why_no_default());
    return choice;
}

Choice look_up(const SettingsIndex& settings_index, const Question& question) {
    return PlatformLookUp(settings_index, question).choice(question.problem);
}

std::string origin_text(const Provenance& provenance) {
    const Problem problem = provenance.from_problem.value_or(Problem{});
    return join(provenance.from_platforms) + (problem.empty() ? "" : " at " + to_text(problem));
}

LookUpReport report_of(Choice choice, Problem problem) {
    BestReport best{.kernel = std::move(choice.kernel),
                    .version = std::move(choice.version),
                    .platform = std::move(choice.platform),
                    .problem = std::move(problem),
                    .match = choice.match.value(),
                    .settings = std::move(choice.settings),
                    .verified_by = "unknown",
                    .measured_at = std::move(choice.measured_at)};
    return {std::move(best), static_cast<Provenance&&>(choice)};
}

} // namespace crosstune::lookup
