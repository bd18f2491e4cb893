#include "tuner/lookup/steps.hpp"

#include "tuner/space/space.hpp"

#include <algorithm>

namespace crosstune::lookup {
namespace {

/// Where a constraint rules out the nearest problem's best, a runner-up must be this good to be
/// taken before the best of a problem that is further away.
constexpr double good_runner_up = 0.9;
constexpr std::size_t few_problems = 16;

} // namespace

std::optional<double> efficiency_in(const SettingsFile& file, const Outcome& outcome,
                                    const Settings& settings) {
    for (std::size_t i = 0; i < outcome.ranked.size(); ++i) {
        if (const Settings& own = file.settings[outcome.ranked[i]];
            &own == &settings || own == settings) {
            return outcome.efficiency[i];
        }
    }
    return std::nullopt;
}

Asker::Asker(const SettingsIndex& settings_index, const Question& question)
    : platform(question.platform), limits(limits_on(platform.backend, question.limits)),
      variants(question.variants) {
    for (std::size_t i = 0; variants && i < settings_index.file().settings.size(); ++i) {
        is_compiled.push_back(
            contains(*variants, settings_index.compiled_part(platform.backend,
                                                             settings_index.file().settings[i])));
    }
    std::vector<std::pair<Likeness, std::string>> alike;
    for (const std::string& name : settings_index.tuned()) {
        const auto likeness = likeness_of(platform, settings_index.platform(name));
        if (likeness && name != platform.name) {
            alike.emplace_back(*likeness, name);
        }
    }
    std::ranges::sort(alike, [](const auto& a, const auto& b) {
        return std::tie(b.first, a.second) < std::tie(a.first, b.second);
    });
    for (auto& [likeness, name] : alike) {
        relatives.emplace_back(std::move(name), likeness.similarity);
    }
}

Steps::Steps(const SettingsIndex& settings_index, const Asker& asker, const Problem& problem,
             Hidden hidden, Effort effort)
    : index_(settings_index), asker_(asker), problem_(problem), hidden_(hidden), effort_(effort),
      space_(settings_index.space_on(asker.platform.backend)),
      nearest_(settings_index.problem_map(), problem) {}

const ProblemOutcomes* Steps::problem_at(std::size_t rank) const {
    gave_up_ = gave_up_ || (effort_ == Effort::little && rank >= few_problems);
    return rank < nearest_.size() && !gave_up_ ? &index_.file().problems[nearest_[rank].position]
                                               : nullptr;
}

bool Steps::has_results(const std::string& platform) const {
    return index_.was_tried(platform) &&
           (hidden_ != Hidden::every_problem || platform != asker_.platform.name);
}

const Outcome* Steps::outcome_of(const std::string& platform,
                                 const ProblemOutcomes& problem) const {
    const bool is_hidden = hidden_ == Hidden::this_problem && platform == asker_.platform.name &&
                           problem.problem == problem_;
    return is_hidden ? nullptr : outcome_on(platform, problem);
}

bool Steps::is_compiled(const Settings& settings) const {
    return !asker_.variants ||
           contains(*asker_.variants, index_.compiled_part(asker_.platform.backend, settings));
}

bool Steps::fails_here(const Settings& settings) const {
    if (!has_results(asker_.platform.name)) {
        return false;
    }
    for (std::size_t rank = 0; const ProblemOutcomes* problem = problem_at(rank); ++rank) {
        const Outcome* outcome = outcome_of(asker_.platform.name, *problem);
        if (const auto efficiency = outcome == nullptr
                                        ? std::nullopt
                                        : efficiency_in(index_.file(), *outcome, settings)) {
            return *efficiency == 0;
        }
    }
    return false;
}

bool Steps::is_wrong_somewhere(const Settings& settings) const {
    return hidden_ == Hidden::every_problem ? index_.is_wrong("", settings)
                                            : index_.is_wrong(asker_.platform.name, settings);
}

bool Steps::can_use(const Settings& settings, bool foreign, bool verified) const {
    const bool is_allowed =
        space_ == nullptr ||
        ((foreign ? space::in_space(space_->kernel(), problem_, settings)
                  : !space::broken_constraint(space_->kernel(), problem_, settings)) &&
         space_->fits(problem_, settings, asker_.limits));
    return is_allowed && !fails_here(settings) && (verified || !is_wrong_somewhere(settings));
}

std::optional<Pick> Steps::best_on(const std::string& platform, double least) const {
    if (!has_results(platform)) {
        return std::nullopt;
    }
    const bool foreign = platform != asker_.platform.name;
    for (std::size_t rank = 0; const ProblemOutcomes* problem = problem_at(rank); ++rank) {
        const Outcome* outcome = outcome_of(platform, *problem);
        const bool is_exact = nearest_[rank].squares < 0;
        double top = 0;
        for (std::size_t i = 0; outcome != nullptr && i < outcome->ranked.size(); ++i) {
            if (!is_compiled(outcome->ranked[i])) {
                continue;
            }
            const Settings& settings = index_.file().settings[outcome->ranked[i]];
            const double efficiency = outcome->efficiency[i];
            top = std::max(top, efficiency);
            if (efficiency == 0 || (!is_exact && efficiency < least * top)) {
                break;
            }
            if (can_use(settings, foreign, is_exact && !foreign)) {
                const bool is_best = i == 0 && efficiency == 1;
                return Pick{!is_exact ? Match::nearest_problem
                            : is_best ? Match::exact
                                      : Match::runner_up,
                            &settings, problem, outcome, efficiency};
            }
        }
    }
    return std::nullopt;
}

std::optional<Pick> Steps::best_on(const std::string& platform) const {
    auto good = best_on(platform, good_runner_up);
    return good ? good : best_on(platform, 0);
}

const Settings* Steps::step_of_range() const {
    for (const RangeReport& report : index_.file().ranges) {
        if (report.platform != asker_.platform.name || !report.range.holds(problem_)) {
            continue;
        }
        const auto next = std::ranges::upper_bound(report.steps, problem_.at(report.range.size), {},
                                                   &RangeReport::Step::from);
        if (next != report.steps.begin() && is_compiled(next[-1].settings) &&
            can_use(next[-1].settings, false)) {
            return &next[-1].settings;
        }
    }
    return nullptr;
}

std::optional<Pick> Steps::own() const {
    std::optional<Pick> pick = best_on(asker_.platform.name);
    if (pick && pick->match == Match::nearest_problem && hidden_ == Hidden::nothing) {
        const Settings* step = step_of_range();
        pick->settings = step != nullptr ? step : pick->settings;
    }
    return pick;
}

std::optional<Pick> Steps::similar() const {
    for (const auto& [name, similarity] : asker_.relatives) {
        if (auto pick = best_on(name)) {
            pick->match = Match::similar_platform;
            pick->similarity = similarity;
            return pick;
        }
    }
    return std::nullopt;
}

std::optional<Pick> Steps::portable() const {
    for (std::size_t rank = 0; const ProblemOutcomes* problem = problem_at(rank); ++rank) {
        const auto order = index_.portable(*problem, asker_.platform.name);
        for (const std::size_t position : order->positions) {
            if (const Settings& settings = index_.file().settings[position];
                is_compiled(position) && can_use(settings, true)) {
                return Pick{Match::portable, &settings, problem};
            }
        }
    }
    return std::nullopt;
}

std::optional<Pick> Steps::default_here() const {
    if (space_ == nullptr) {
        return std::nullopt;
    }
    if (!space::broken_constraint(space_->kernel(), problem_, space_->preferred())) {
        return Pick{.settings = &space_->preferred()};
    }
    if (effort_ == Effort::little) {
        gave_up_ = true;
        return std::nullopt;
    }
    try {
        auto found =
            std::make_shared<const Settings>(space::default_settings(space_->kernel(), problem_));
        return Pick{.settings = found.get(), .found_default = found};
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<Pick> Steps::by_default() const {
    auto pick = default_here();
    return pick && is_compiled(*pick->settings) && can_use(*pick->settings, true) ? pick
                                                                                  : std::nullopt;
}

std::string Steps::why_no_default() const {
    const auto pick = default_here();
    return space_ == nullptr             ? "imported results have no default"
           : !pick                       ? "no settings meet the constraints for this problem"
           : fails_here(*pick->settings) ? "its default fails there"
           : is_wrong_somewhere(*pick->settings) ? "its default is wrong for another problem"
           : !is_compiled(*pick->settings)       ? "its default is not among the compiled variants"
                                                 : "its default is beyond the device's limits";
}

} // namespace crosstune::lookup
