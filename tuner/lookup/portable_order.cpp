#include "tuner/lookup/portable_order.hpp"

#include "tuner/lookup/efficiency_sum.hpp"

#include <algorithm>
#include <unordered_map>

namespace crosstune::lookup {

void Origin::add(const Outcome& outcome) {
    platforms.push_back(outcome.platform);
    if (!measured_at || (outcome.measured_at && outcome.measured_at < measured_at)) {
        measured_at = outcome.measured_at;
    }
}

PortableOrder portable_order(const SettingsFile& file, const ProblemOutcomes& problem,
                             const std::string& without) {
    std::unordered_map<std::size_t, EfficiencySum> tallies;
    for (const Outcome& outcome : problem.outcomes) {
        for (std::size_t i = 0; i < outcome.ranked.size() && outcome.platform != without; ++i) {
            tallies[outcome.ranked[i]].add(outcome.efficiency[i]);
        }
    }
    std::vector<std::pair<std::size_t, EfficiencySum>> ranked(tallies.begin(), tallies.end());
    // Ties go by the settings themselves, since a server and a file number them differently.
    std::ranges::sort(ranked, [&file](const auto& a, const auto& b) {
        return a.second.portability() != b.second.portability()
                   ? a.second.portability() > b.second.portability()
                   : file.settings[a.first] < file.settings[b.first];
    });
    PortableOrder order;
    for (const auto& [position, tally] : ranked) {
        if (tally.sum > 0) {
            order.positions.push_back(position);
        }
    }
    if (!order.positions.empty()) {
        order.of_first = origin_of(problem, order.positions.front(), without);
    }
    return order;
}

Origin origin_of(const ProblemOutcomes& problem, std::size_t settings, const std::string& without) {
    Origin origin;
    for (const Outcome& outcome : problem.outcomes) {
        const auto rank = std::ranges::find(outcome.ranked, settings) - outcome.ranked.begin();
        if (outcome.platform != without && rank < std::ssize(outcome.ranked) &&
            outcome.efficiency[rank] > 0) {
            origin.add(outcome);
        }
    }
    return origin;
}

} // namespace crosstune::lookup
