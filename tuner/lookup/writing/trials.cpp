#include "tuner/lookup/writing/trials.hpp"

#include "system/random.hpp"
#include "tuner/lookup/steps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace crosstune::lookup {
namespace {

/// One pair of platforms gives two trials, one each way; a single trial could be luck.
constexpr std::size_t least_trials = 2;
constexpr std::size_t most_left_out = 256;
/// Less is within the noise of timing.
constexpr double noise = 0.01;

using Efficiencies = std::vector<double>;

double mean_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

LossEstimate estimate_from(const Efficiencies& trials) {
    const auto rounded = [](double loss) { return std::round(loss * 1e4) / 1e4; };
    return {rounded(1 - mean_of(trials)), rounded(1 - std::ranges::min(trials)),
            std::ssize(trials)};
}

/// `gains`: a similar platform's efficiency less that of the portable settings, in each trial that
/// could judge both. A relative's best can be ruinous, so it must never have lost.
bool favours_similar(const std::vector<double>& gains) {
    return gains.size() >= least_trials && mean_of(gains) > noise &&
           std::ranges::min(gains) >= -noise;
}

struct Trials {
    std::map<std::string, Efficiencies> by_step;
    std::map<std::string, std::vector<double>> gains_by_similarity;

    void leave_out(const SettingsIndex& settings_index, const Problem& problem,
                   const Outcome& outcome) {
        const auto judge = [&](const std::optional<Pick>& pick) {
            const auto efficiency =
                pick ? efficiency_in(settings_index.file(), outcome, pick->settings) : std::nullopt;
            if (efficiency) {
                by_step[pick->step()].push_back(*efficiency);
            }
            return efficiency;
        };
        const Question question{.platform = settings_index.platform(outcome.platform),
                                .problem = problem,
                                .variants = settings_index.file().variants};
        judge(Steps(settings_index, question, Hidden::this_problem).own());
        const Steps as_unknown(settings_index, question, Hidden::every_problem);
        judge(as_unknown.by_default());
        const std::optional<Pick> relative = as_unknown.similar();
        const auto similar = judge(relative);
        if (const auto portable = judge(as_unknown.portable()); portable && similar) {
            gains_by_similarity[relative->step()].push_back(*similar - *portable);
        }
    }
};

} // namespace

void run_trials(SettingsFile& file) {
    SettingsIndex settings_index(std::move(file));
    std::vector<std::pair<const Problem*, const Outcome*>> results;
    for (const ProblemOutcomes& problem : settings_index.file().problems) {
        for (const Outcome& outcome : problem.outcomes) {
            if (has_best(outcome)) {
                results.emplace_back(&problem.problem, &outcome);
            }
        }
    }
    // Even steps could meet the same few platforms in every problem.
    if (results.size() > most_left_out) {
        Random(0).shuffle(results);
        results.resize(most_left_out);
    }
    Trials trials;
    for (const auto& [problem, outcome] : results) {
        trials.leave_out(settings_index, *problem, *outcome);
    }
    file = std::move(settings_index).release_file();
    for (const auto& [step, efficiencies] : trials.by_step) {
        file.losses[step] = estimate_from(efficiencies);
    }
    for (const auto& [similarity, gains] : trials.gains_by_similarity) {
        if (favours_similar(gains)) {
            file.trusted.push_back(similarity);
        }
    }
}

} // namespace crosstune::lookup
