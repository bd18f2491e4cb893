#include "tuner/lookup/steps.hpp"

#include "tuner/lookup/efficiency_sum.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>

namespace crosstune::lookup {
namespace {

/// Where a constraint rules out the nearest problem's best, a runner-up must be this good to be
/// taken before the best of a problem that is further away.
constexpr double good_runner_up = 0.9;

std::vector<const ProblemOutcomes*> by_distance(const SettingsFile& file, const Problem& wanted) {
    std::vector<std::pair<double, const ProblemOutcomes*>> near;
    for (const ProblemOutcomes& known : file.problems) {
        if (const auto distance = problem_distance(known.problem, wanted)) {
            // Huge sizes that differ can have one logarithm.
            near.emplace_back(known.problem == wanted ? -1 : *distance, &known);
        }
    }
    std::ranges::sort(near, [](const auto& a, const auto& b) {
        return std::tie(a.first, b.second->problem) < std::tie(b.first, a.second->problem);
    });
    std::vector<const ProblemOutcomes*> problems;
    for (const auto& [distance, known] : near) {
        problems.push_back(known);
    }
    return problems;
}

} // namespace

std::optional<double> efficiency_in(const SettingsFile& file, const Outcome& outcome,
                                    const Settings& settings) {
    for (std::size_t i = 0; i < outcome.ranked.size(); ++i) {
        if (file.settings[outcome.ranked[i]] == settings) {
            return outcome.efficiency[i];
        }
    }
    return std::nullopt;
}

Steps::Steps(const SettingsIndex& settings_index, const Question& question, Hidden hidden)
    : index_(settings_index), question_(question), hidden_(hidden),
      space_(settings_index.space_on(question.platform.backend)),
      limits_(limits_on(question.platform.backend, question.limits)),
      problems_(by_distance(settings_index.file(), question.problem)) {}

const Outcome* Steps::outcome_of(const std::string& platform,
                                 const ProblemOutcomes& problem) const {
    if (platform == question_.platform.name &&
        (hidden_ == Hidden::every_problem ||
         (hidden_ == Hidden::this_problem && problem.problem == question_.problem))) {
        return nullptr;
    }
    const auto found = std::ranges::find(problem.outcomes, platform, &Outcome::platform);
    return found == problem.outcomes.end() ? nullptr : &*found;
}

bool Steps::is_compiled(const Settings& settings) const {
    return !question_.variants ||
           contains(*question_.variants,
                    index_.compiled_part(question_.platform.backend, settings));
}

bool Steps::fails_here(const Settings& settings) const {
    for (const ProblemOutcomes* problem : problems_) {
        const Outcome* outcome = outcome_of(question_.platform.name, *problem);
        if (const auto efficiency = outcome == nullptr
                                        ? std::nullopt
                                        : efficiency_in(index_.file(), *outcome, settings)) {
            return *efficiency == 0;
        }
    }
    return false;
}

bool Steps::is_wrong_somewhere(const Settings& settings) const {
    const SettingsFile& file = index_.file();
    const auto is_it = [&](std::size_t position) { return file.settings[position] == settings; };
    const auto own = file.wrong_on.find(question_.platform.name);
    return std::ranges::any_of(file.wrong, is_it) ||
           (own != file.wrong_on.end() && hidden_ != Hidden::every_problem &&
            std::ranges::any_of(own->second, is_it));
}

bool Steps::can_use(const Settings& settings, bool foreign, bool verified) const {
    const Problem& problem = question_.problem;
    const bool is_allowed =
        space_ == nullptr ||
        ((foreign ? space::in_space(space_->kernel(), problem, settings)
                  : !space::broken_constraint(space_->kernel(), problem, settings)) &&
         space_->fits(problem, settings, limits_));
    return is_allowed && is_compiled(settings) && !fails_here(settings) &&
           (verified || !is_wrong_somewhere(settings));
}

std::optional<Pick> Steps::best_on(const std::string& platform, double least) const {
    const bool foreign = platform != question_.platform.name;
    for (const ProblemOutcomes* problem : problems_) {
        const Outcome* outcome = outcome_of(platform, *problem);
        const bool is_exact = problem->problem == question_.problem;
        double top = 0;
        for (std::size_t i = 0; outcome != nullptr && i < outcome->ranked.size(); ++i) {
            const Settings& settings = index_.file().settings[outcome->ranked[i]];
            const double efficiency = outcome->efficiency[i];
            top = top == 0 && is_compiled(settings) ? efficiency : top;
            if (efficiency == 0 || (!is_exact && efficiency < least * top)) {
                break;
            }
            if (can_use(settings, foreign, is_exact && !foreign)) {
                const bool is_best = i == 0 && efficiency == 1;
                return Pick{!is_exact ? Match::nearest_problem
                            : is_best ? Match::exact
                                      : Match::runner_up,
                            settings,
                            {outcome},
                            &problem->problem,
                            efficiency};
            }
        }
    }
    return std::nullopt;
}

std::optional<Pick> Steps::best_on(const std::string& platform) const {
    auto good = best_on(platform, good_runner_up);
    return good ? good : best_on(platform, 0);
}

std::optional<Settings> Steps::step_of_range() const {
    for (const RangeReport& report : index_.file().ranges) {
        if (report.platform != question_.platform.name || !report.range.holds(question_.problem)) {
            continue;
        }
        const auto next = std::ranges::upper_bound(
            report.steps, question_.problem.at(report.range.size), {}, &RangeReport::Step::from);
        if (next != report.steps.begin() && can_use(next[-1].settings, false)) {
            return next[-1].settings;
        }
    }
    return std::nullopt;
}

std::optional<Pick> Steps::own() const {
    std::optional<Pick> pick = best_on(question_.platform.name);
    if (pick && pick->match == Match::nearest_problem && hidden_ == Hidden::nothing) {
        pick->settings = step_of_range().value_or(pick->settings);
    }
    return pick;
}

std::optional<Pick> Steps::similar() const {
    std::vector<std::pair<Likeness, std::string>> alike;
    for (const std::string& name : index_.tuned()) {
        const auto likeness = likeness_of(question_.platform, index_.platform(name));
        if (likeness && name != question_.platform.name) {
            alike.emplace_back(*likeness, name);
        }
    }
    std::ranges::sort(alike, [](const auto& a, const auto& b) {
        return std::tie(b.first, a.second) < std::tie(a.first, b.second);
    });
    for (const auto& [likeness, name] : alike) {
        if (auto pick = best_on(name)) {
            pick->match = Match::similar_platform;
            pick->similarity = likeness.similarity;
            return pick;
        }
    }
    return std::nullopt;
}

std::optional<Pick> Steps::portable() const {
    for (const ProblemOutcomes* problem : problems_) {
        std::map<std::size_t, EfficiencySum> tallies;
        std::map<std::size_t, std::vector<const Outcome*>> runs_on;
        for (const Outcome& outcome : problem->outcomes) {
            if (outcome.platform == question_.platform.name) {
                continue;
            }
            for (std::size_t i = 0; i < outcome.ranked.size(); ++i) {
                tallies[outcome.ranked[i]].add(outcome.efficiency[i]);
                if (outcome.efficiency[i] > 0) {
                    runs_on[outcome.ranked[i]].push_back(&outcome);
                }
            }
        }
        std::vector<std::pair<std::size_t, EfficiencySum>> ranked(tallies.begin(), tallies.end());
        std::ranges::sort(ranked, [](const auto& a, const auto& b) {
            return std::pair(b.second.portability(), a.first) <
                   std::pair(a.second.portability(), b.first);
        });
        for (const auto& [position, tally] : ranked) {
            const Settings& settings = index_.file().settings[position];
            if (tally.sum > 0 && can_use(settings, true)) {
                return Pick{Match::portable, settings, runs_on[position], &problem->problem};
            }
        }
    }
    return std::nullopt;
}

std::optional<Settings> Steps::default_here() const {
    try {
        return space_ == nullptr
                   ? std::nullopt
                   : std::optional(space::default_settings(space_->kernel(), question_.problem));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<Pick> Steps::by_default() const {
    const auto settings = default_here();
    return settings && can_use(*settings, true) ? std::optional(Pick{.settings = *settings})
                                                : std::nullopt;
}

std::string Steps::why_not_best(const Pick& pick) const {
    const Outcome& outcome = *pick.from.front();
    // A file for some variants has no others.
    return outcome.efficiency.front() < 1 ||
                   !is_compiled(index_.file().settings[outcome.ranked.front()])
               ? "the best is of a variant that this program was not compiled with; export its "
                 "header again"
               : "the best is beyond the device's limits";
}

std::string Steps::why_no_default() const {
    const auto settings = default_here();
    return space_ == nullptr               ? "imported results have no default"
           : !settings                     ? "no settings meet the constraints for this problem"
           : fails_here(*settings)         ? "its default fails there"
           : is_wrong_somewhere(*settings) ? "its default is wrong for another problem"
           : !is_compiled(*settings)       ? "its default is not among the compiled variants"
                                           : "its default is beyond the device's limits";
}

} // namespace crosstune::lookup
