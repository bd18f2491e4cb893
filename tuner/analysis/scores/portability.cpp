#include "tuner/analysis/scores/portability.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/analysis/scores/scores.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::analysis {
namespace {

/// What ran on one destination, by source.
using Arrivals = std::map<std::string, std::optional<double>>;

Cell make_cell(const std::string& source, const std::string& destination,
               const Arrivals& arrivals) {
    Cell cell{.source = source, .destination = destination};
    const auto found = arrivals.find(source);
    if (found != arrivals.end() && found->second) {
        const auto best = std::ranges::max_element(arrivals, {}, &Arrivals::value_type::second);
        cell.status = CellStatus::measured;
        cell.efficiency = *found->second / *best->second;
        cell.raw_efficiency = *found->second / *arrivals.at(destination);
    } else if (found != arrivals.end()) {
        cell.status = CellStatus::failed;
        cell.efficiency = 0;
    }
    return cell;
}

} // namespace

PortabilityScore score_portability(const std::vector<CrossPerformance>& performances) {
    std::vector<std::string> platforms;
    std::map<std::string, Arrivals> arrivals;
    for (const auto& [source, destination, value] : performances) {
        for (const std::string& platform : {source, destination}) {
            if (arrivals.try_emplace(platform).second) {
                platforms.push_back(platform);
            }
        }
        std::optional<double>& kept = arrivals[destination][source];
        kept = std::max(kept, value);
    }
    PortabilityScore score;
    MatrixReport& matrix = score.matrix;
    for (const std::string& platform : platforms) {
        const Arrivals& here = arrivals.at(platform);
        if (!here.empty() && !here.contains(platform)) {
            throw InputError(fmt::format(
                "{0} has no result with the settings from {0}, which the others are a share of",
                platform));
        }
        (here.empty() || here.at(platform) ? matrix.platforms : matrix.without_best)
            .push_back(platform);
    }
    std::vector<std::optional<double>> efficiencies;
    for (const std::string& source : matrix.platforms) {
        for (const std::string& destination : matrix.platforms) {
            if (source != destination) {
                matrix.cells.push_back(make_cell(source, destination, arrivals.at(destination)));
                efficiencies.push_back(matrix.cells.back().efficiency);
            }
        }
    }
    score_matrix(matrix);
    score.harmonic = means_of(efficiencies).harmonic;
    return score;
}

} // namespace crosstune::analysis
