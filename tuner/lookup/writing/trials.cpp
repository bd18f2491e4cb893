#include "tuner/lookup/writing/trials.hpp"

#include "system/random.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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

/// Even steps could meet the same few platforms in every problem.
std::set<std::size_t> sample_of(std::size_t count) {
    std::set<std::size_t> sample;
    for (Random random(0); sample.size() < std::min(count, most_left_out);) {
        sample.insert(count > most_left_out ? random.below(count) : sample.size());
    }
    return sample;
}

} // namespace

Trials::Trials(const SettingsIndex& settings_index) : index_(settings_index) {
    const std::vector<ProblemOutcomes>& problems = index_.file().problems;
    // The order in which they were added must make no difference.
    std::vector<std::size_t> order(problems.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t i) -> const Problem& { return problems[i].problem; });
    std::vector<std::pair<std::size_t, const Outcome*>> results;
    for (const std::size_t i : order) {
        for (const Outcome& outcome : problems[i].outcomes) {
            if (has_best(outcome)) {
                results.emplace_back(i, &outcome);
            }
        }
    }
    for (const std::size_t i : sample_of(results.size())) {
        left_.emplace_back(results[i].first, results[i].second->platform);
    }
}

bool Trials::run_next() {
    if (left_.empty()) {
        return false;
    }
    const ProblemOutcomes& problem = index_.file().problems[left_.back().first];
    if (const Outcome* outcome = outcome_on(left_.back().second, problem)) {
        leave_out(problem.problem, *outcome);
    }
    left_.pop_back();
    return true;
}

void Trials::leave_out(const Problem& problem, const Outcome& outcome) {
    const SettingsFile& file = index_.file();
    const auto judge = [&](const std::optional<Pick>& pick) {
        const auto efficiency = pick ? efficiency_in(file, outcome, *pick->settings) : std::nullopt;
        if (efficiency) {
            by_step_[pick->step()].push_back(*efficiency);
        }
        return efficiency;
    };
    if (file.variants &&
        std::exchange(settings_asked_, file.settings.size()) != file.settings.size()) {
        askers_.clear();
    }
    const Question question{.platform = index_.platform(outcome.platform),
                            .variants = file.variants};
    const Asker& asker = askers_.try_emplace(outcome.platform, index_, question).first->second;
    judge(Steps(index_, asker, problem, Hidden::this_problem).own());
    const Steps as_unknown(index_, asker, problem, Hidden::every_problem);
    judge(as_unknown.by_default());
    const std::optional<Pick> relative = as_unknown.similar();
    const auto similar = judge(relative);
    if (const auto portable = judge(as_unknown.portable()); portable && similar) {
        gains_by_similarity_[relative->step()].push_back(*similar - *portable);
    }
}

Estimates Trials::estimates() const {
    Estimates found;
    for (const auto& [step, efficiencies] : by_step_) {
        found.losses[step] = estimate_from(efficiencies);
    }
    for (const auto& [similarity, gains] : gains_by_similarity_) {
        if (favours_similar(gains)) {
            found.trusted.push_back(similarity);
        }
    }
    return found;
}

} // namespace crosstune::lookup
