#include "tuner/statistics/platform_results.hpp"

#include "tuner/space/space.hpp"

#include <algorithm>
#include <set>

namespace crosstune::statistics {
namespace {

constexpr std::size_t max_near_ties = 4;

bool has_cost(const Measurement& entry, const Costs& costs) {
    return entry.status == Status::ok && !entry.samples_ns.empty() &&
           std::ranges::all_of(costs.of_samples(entry), is_valid_time);
}

const Measurement* correct_entry(const Round& round, const Settings& settings, const Costs& costs) {
    const auto found = std::ranges::find(round, settings, &Measurement::settings);
    return found != round.end() && has_cost(*found, costs) ? &*found : nullptr;
}

} // namespace

std::optional<Settings> pick_winner(const Round& round, const std::optional<Settings>& incumbent,
                                    const std::function<bool(const Settings&)>& eligible,
                                    const Costs& costs) {
    const auto cost = [&costs](const Measurement& entry) {
        return median(costs.of_samples(entry));
    };
    const auto cheapest_beating = [&](const Measurement* holder) {
        const Measurement* cheapest = nullptr;
        for (const Measurement& entry : round) {
            if (has_cost(entry, costs) && eligible(entry.settings) &&
                (holder == nullptr ||
                 Pairing{holder, &entry, costs}.efficiency().interval.low > 1) &&
                (cheapest == nullptr || cost(entry) < cost(*cheapest))) {
                cheapest = &entry;
            }
        }
        return cheapest;
    };
    const Measurement* winner =
        incumbent && eligible(*incumbent) ? correct_entry(round, *incumbent, costs) : nullptr;
    // Under drift, the lowest median can belong to an entry that loses pass after pass.
    for (std::size_t step = 0; step < round.size(); ++step) {
        const Measurement* challenger = cheapest_beating(winner);
        if (challenger == nullptr) {
            break;
        }
        winner = challenger;
    }
    return winner == nullptr ? std::nullopt : std::optional(winner->settings);
}

bool may_win(const Kernel& kernel, const Problem& problem, JobKind kind,
             const std::optional<Settings>& best, const Settings& settings) {
    // A sweep over fewer values elsewhere is no reason for this platform to lose its best.
    return kind == JobKind::cross_apply && settings == best
               ? !space::broken_constraint(kernel, problem, settings)
               : space::in_space(kernel, problem, settings);
}

std::optional<Pairing> PlatformResults::pairing(const Settings& settings) const {
    for (auto round = rounds.rbegin(); best && round != rounds.rend(); ++round) {
        Pairing pair{correct_entry(*round, *best, costs), correct_entry(*round, settings, costs),
                     costs};
        if (pair.best != nullptr && pair.other != nullptr) {
            return pair;
        }
    }
    return std::nullopt;
}

std::vector<Settings> PlatformResults::near_ties() const {
    std::set<std::pair<double, Settings>> ranked;
    for (const Round& round : rounds) {
        for (const Measurement& entry : round) {
            const auto pair = pairing(entry.settings);
            if (pair && pair->other == &entry && entry.settings != best &&
                !failures.contains(entry.settings) &&
                pair->efficiency().value >= near_tie_efficiency) {
                ranked.emplace(-pair->efficiency().value, entry.settings);
            }
        }
    }
    std::vector<Settings> ties;
    for (const auto& [rank, settings] : ranked) {
        if (ties.size() < max_near_ties) {
            ties.push_back(settings);
        }
    }
    return ties;
}

} // namespace crosstune::statistics
