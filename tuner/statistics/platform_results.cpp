#include "tuner/statistics/platform_results.hpp"

#include "schema/metric_names.hpp"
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

Settings changes_from(const Settings& usual, Settings settings) {
    std::erase_if(settings, [&](const auto& entry) { return contains(usual, entry); });
    return settings;
}

std::optional<Settings> pick_winner(const Round& round, const std::optional<Settings>& incumbent,
                                    const std::function<bool(const Settings&)>& eligible,
                                    const Costs& costs, const std::optional<Settings>& usual) {
    std::vector<const Measurement*> entries;
    const Measurement* winner = nullptr;
    for (const Measurement& entry : round) {
        if (has_cost(entry, costs) && eligible(entry.settings)) {
            entries.push_back(&entry);
            if (entry.settings == incumbent || (entry.settings == usual && winner == nullptr)) {
                winner = &entry;
            }
        }
    }
    if (entries.empty()) {
        return std::nullopt;
    }
    const Measurement* holder = winner;
    if (winner == nullptr) {
        winner = std::ranges::min(entries, {}, [&](const Measurement* entry) {
            return median(costs.of_samples(*entry));
        });
    }
    const auto beats = [&](const Measurement* entry, const Measurement* other) {
        const Ratio gain = Pairing{entry, other, costs}.gain();
        return gain.interval.low > 1 && gain.value >= least_gain;
    };
    // Under drift, the lowest median can belong to an entry that loses pass after pass.
    for (std::size_t step = 0; step < entries.size(); ++step) {
        if (!std::ranges::any_of(entries,
                                 [&](const Measurement* entry) { return beats(entry, winner); })) {
            break;
        }
        winner = std::ranges::max(entries, {}, [&](const Measurement* entry) {
            return beats(entry, winner) ? Pairing{entry, winner, costs}.gain().value : 0;
        });
    }
    if (winner == holder || !usual) {
        return winner->settings;
    }
    std::erase_if(entries, [&](const Measurement* entry) {
        const Ratio loss = Pairing{winner, entry, costs}.gain();
        return entry != winner && (entry == holder || loss.value >= least_gain ||
                                   loss.interval.high * near_tie_efficiency > 1 ||
                                   (holder != nullptr && !beats(entry, holder)));
    });
    return std::ranges::min(entries, {},
                            [&](const Measurement* entry) {
                                return std::pair(changes_from(*usual, entry->settings).size(),
                                                 Pairing{winner, entry, costs}.gain().value);
                            })
        ->settings;
}

std::vector<FrontPoint> front_among(std::vector<FrontPoint> points) {
    std::ranges::sort(points, {},
                      [](const FrontPoint& one) { return std::pair(one.time_ns, one.energy_j); });
    std::vector<FrontPoint> front;
    for (FrontPoint& point : points) {
        if (front.empty() || point.energy_j < front.back().energy_j) {
            front.push_back(std::move(point));
        }
    }
    return front;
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

std::vector<Pairing> PlatformResults::pairings() const {
    std::vector<Pairing> pairs;
    std::set<std::reference_wrapper<const Settings>, std::less<Settings>>
        seen; // NOLINT(modernize-use-transparent-functors): it unwraps them
    for (auto round = rounds.rbegin(); best && round != rounds.rend(); ++round) {
        const Measurement* own = correct_entry(*round, *best, costs);
        for (const Measurement& entry : *round) {
            if (own != nullptr && has_cost(entry, costs) && seen.insert(entry.settings).second) {
                pairs.push_back({own, &entry, costs});
            }
        }
    }
    return pairs;
}

std::optional<Pairing> PlatformResults::confirmed_pairing(const Settings& settings) const {
    for (auto round = rounds.rbegin(); best && round != rounds.rend(); ++round) {
        Pairing pair{correct_entry(*round, *best, costs), correct_entry(*round, settings, costs),
                     costs};
        if (pair.best != nullptr && pair.other != nullptr &&
            pair.best->metrics.contains(processes_metric) &&
            pair.best != &round->front()) { // The default, whose time later rounds give.
            return pair;
        }
    }
    return pairing(settings);
}

std::vector<FrontPoint>
PlatformResults::front(double best_time_ns,
                       const std::function<bool(const Settings&)>& eligible) const {
    std::vector<FrontPoint> points;
    for (const Round& round : rounds) {
        for (const Measurement& entry : round) {
            const auto pair = power_of(entry) ? confirmed_pairing(entry.settings) : std::nullopt;
            if (pair && pair->other == &entry && !failures.contains(entry.settings) &&
                eligible(entry.settings)) {
                const double time_ns =
                    best_time_ns * paired_ratio(entry.samples_ns, pair->best->samples_ns).value;
                points.push_back({entry.settings, time_ns, *power_of(entry) * time_ns / 1e9});
            }
        }
    }
    return front_among(std::move(points));
}

std::vector<Settings> PlatformResults::near_ties() const {
    std::set<std::pair<double, Settings>> ranked;
    for (const Pairing& pair : pairings()) {
        const Settings& settings = pair.other->settings;
        if (const double efficiency = pair.median_efficiency();
            efficiency >= near_tie_efficiency && settings != best && !failures.contains(settings)) {
            ranked.emplace(-efficiency, settings);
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
