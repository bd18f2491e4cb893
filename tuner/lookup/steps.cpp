#include "tuner/lookup/steps.hpp"

#include "tuner/lookup/efficiency_sum.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>
#include <unordered_map>

namespace crosstune::lookup {
namespace {

/// Where a constraint rules out the nearest problem's best, a runner-up must be this good to be
/// taken before the best of a problem that is further away.
constexpr double good_runner_up = 0.9;

/// The outcomes of other platforms in which those settings work.
std::vector<const Outcome*> running(const ProblemOutcomes& problem, std::size_t settings,
                                    const std::string& own) {
    std::vector<const Outcome*> outcomes;
    for (const Outcome& outcome : problem.outcomes) {
        const auto rank = std::ranges::find(outcome.ranked, settings) - outcome.ranked.begin();
        if (outcome.platform != own && rank < std::ssize(outcome.ranked) &&
            outcome.efficiency[rank] > 0) {
            outcomes.push_back(&outcome);
        }
    }
    return outcomes;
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
      nearest_(settings_index.problem_map(), question.problem) {}

const ProblemOutcomes* Steps::problem_at(std::size_t rank) const {
    return rank < nearest_.size() ? &index_.file().problems[nearest_[rank].position] : nullptr;
}

bool Steps::has_results(const std::string& platform) const {
    return index_.was_tried(platform) &&
           (hidden_ != Hidden::every_problem || platform != question_.platform.name);
}

const Outcome* Steps::outcome_of(const std::string& platform,
                                 const ProblemOutcomes& problem) const {
    if (hidden_ == Hidden::this_problem && platform == question_.platform.name &&
        problem.problem == question_.problem) {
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
    if (!has_results(question_.platform.name)) {
        return false;
    }
    for (std::size_t rank = 0; const ProblemOutcomes* problem = problem_at(rank); ++rank) {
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
    if (!has_results(platform)) {
        return std::nullopt;
    }
    const bool foreign = platform != question_.platform.name;
    for (std::size_t rank = 0; const ProblemOutcomes* problem = problem_at(rank); ++rank) {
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
    for (std::size_t rank = 0; const ProblemOutcomes* problem = problem_at(rank); ++rank) {
        std::unordered_map<std::size_t, EfficiencySum> tallies;
        for (const Outcome& outcome : problem->outcomes) {
            if (outcome.platform == question_.platform.name) {
                continue;
            }
            for (std::size_t i = 0; i < outcome.ranked.size(); ++i) {
                tallies[outcome.ranked[i]].add(outcome.efficiency[i]);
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
                return Pick{Match::portable, settings,
                            running(*problem, position, question_.platform.name),
                            &problem->problem};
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
