#include "tuner/standing.hpp"

#include <algorithm>
#include <set>

namespace crosstune {
namespace {

constexpr std::size_t max_near_ties = 4;

bool is_timed(const Measurement& entry) {
    return entry.status == Status::ok && !entry.samples_ns.empty() &&
           std::ranges::all_of(entry.samples_ns, is_valid_time);
}

const Measurement* correct_entry(const Round& round, const Settings& settings) {
    const auto found = std::ranges::find(round, settings, &Measurement::settings);
    return found != round.end() && is_timed(*found) ? &*found : nullptr;
}

} // namespace

std::optional<Settings> pick_winner(const Round& round, const std::optional<Settings>& incumbent,
                                    const std::function<bool(const Settings&)>& eligible) {
    const auto fastest_beating = [&](const Measurement* holder) {
        const Measurement* fastest = nullptr;
        for (const Measurement& entry : round) {
            if (is_timed(entry) && eligible(entry.settings) &&
                (holder == nullptr || Pairing{holder, &entry}.efficiency().interval.low > 1) &&
                (fastest == nullptr || median(entry.samples_ns) < median(fastest->samples_ns))) {
                fastest = &entry;
            }
        }
        return fastest;
    };
    const Measurement* winner =
        incumbent && eligible(*incumbent) ? correct_entry(round, *incumbent) : nullptr;
    // Under drift, the lowest median can belong to an entry that loses pass after pass.
    for (std::size_t turn = 0; turn < round.size(); ++turn) {
        const Measurement* challenger = fastest_beating(winner);
        if (challenger == nullptr) {
            break;
        }
        winner = challenger;
    }
    return winner == nullptr ? std::nullopt : std::optional(winner->settings);
}

std::optional<Pairing> Standing::pairing(const Settings& settings) const {
    for (auto round = rounds.rbegin(); best && round != rounds.rend(); ++round) {
        const Pairing pair{correct_entry(*round, *best), correct_entry(*round, settings)};
        if (pair.best != nullptr && pair.other != nullptr) {
            return pair;
        }
    }
    return std::nullopt;
}

std::vector<Settings> Standing::near_ties() const {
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

} // namespace crosstune
