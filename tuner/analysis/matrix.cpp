#include "tuner/analysis/matrix.hpp"

#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>
#include <set>

namespace crosstune {
namespace {

/// A cell for any settings, with no source named yet.
Cell apply_settings(const Kernel& anywhere, const Problem& problem, const Settings& settings,
                    const PlatformResults& destination) {
    const Kernel& kernel = kernel_on(anywhere, destination.platform.backend);
    const Translation carried = translate(kernel, problem, destination.platform, settings);
    Cell cell{.destination = destination.platform.name,
              .settings = carried.settings,
              .dropped = carried.dropped,
              .defaulted = carried.defaulted,
              .equivalent = carried.equivalent,
              .reason = broken_constraint(kernel, problem, carried.settings)};
    if (const auto failure = destination.failures.find(cell.settings);
        failure != destination.failures.end()) {
        cell.reason = to_text(failure->second.status) + ": " + failure->second.message;
    }
    if (cell.reason) {
        cell.status = CellStatus::failed;
        cell.efficiency = 0;
    } else if (const auto pair = destination.pairing(cell.settings)) {
        const Ratio ratio = pair->efficiency();
        cell.status = CellStatus::measured;
        cell.efficiency = std::min(ratio.value, 1.0);
        cell.raw_efficiency = ratio.value;
        cell.interval = ratio.interval;
    }
    return cell;
}

void add_near_tie_range(const Kernel& kernel, const Problem& problem,
                        const std::vector<Settings>& ties, const PlatformResults& destination,
                        Cell& cell) {
    if (!cell.efficiency) {
        return;
    }
    Interval range{*cell.efficiency, *cell.efficiency};
    for (const Settings& tie : ties) {
        if (const auto efficiency = apply_settings(kernel, problem, tie, destination).efficiency) {
            range = {std::min(range.low, *efficiency), std::max(range.high, *efficiency)};
        }
    }
    cell.near_tie_range = range;
}

template <class Filter>
std::optional<double> mean_efficiency(const std::vector<Cell>& cells, Filter wanted) {
    double sum = 0;
    int count = 0;
    for (const Cell& cell : cells) {
        if (cell.efficiency && wanted(cell)) {
            sum += *cell.efficiency;
            ++count;
        }
    }
    return count == 0 ? std::nullopt : std::optional(sum / count);
}

} // namespace

bool has_sound_best(const Kernel& kernel, const Problem& problem, const PlatformResults& results) {
    return results.best && !results.failures.contains(*results.best) &&
           !broken_constraint(kernel_on(kernel, results.platform.backend), problem,
                              *results.best);
}

MatrixReport make_matrix(const Kernel& kernel, const Problem& problem,
                         const std::vector<PlatformResults>& all_results) {
    MatrixReport matrix{.problem = problem};
    for (const PlatformResults& source : all_results) {
        if (!source.best || !has_sound_best(kernel, problem, source)) {
            matrix.without_best.push_back(source.platform.name);
            continue;
        }
        const Settings& best = *source.best;
        matrix.platforms.push_back(source.platform.name);
        matrix.bests[source.platform.name] = best;
        const std::vector<Settings> ties = source.near_ties();
        for (const PlatformResults& destination : all_results) {
            if (&destination != &source && has_sound_best(kernel, problem, destination)) {
                Cell& cell =
                    matrix.cells.emplace_back(apply_settings(kernel, problem, best, destination));
                cell.source = source.platform.name;
                add_near_tie_range(kernel, problem, ties, destination, cell);
            }
        }
    }
    score_matrix(matrix);
    return matrix;
}

void score_matrix(MatrixReport& matrix) {
    for (const std::string& name : matrix.platforms) {
        matrix.by_destination[name] = mean_efficiency(
            matrix.cells, [&](const Cell& cell) { return cell.destination == name; });
        matrix.by_source[name] =
            mean_efficiency(matrix.cells, [&](const Cell& cell) { return cell.source == name; });
    }
    matrix.score = matrix.platforms.size() < 2
                       ? std::optional(0.0)
                       : mean_efficiency(matrix.cells, [](const Cell&) { return true; });
    matrix.scored_cells = std::ranges::count_if(
        matrix.cells, [](const Cell& cell) { return cell.efficiency.has_value(); });
}

MatrixReport average_matrices(const std::vector<MatrixReport>& matrices) {
    MatrixReport mean;
    std::set<std::string> platforms;
    std::map<std::pair<std::string, std::string>, std::vector<Cell>> parts;
    for (const MatrixReport& matrix : matrices) {
        mean.by_kernel[matrix.kernel] = {matrix.score, matrix.scored_cells,
                                         std::ssize(matrix.cells)};
        platforms.insert(matrix.platforms.begin(), matrix.platforms.end());
        for (const Cell& cell : matrix.cells) {
            if (cell.efficiency) {
                parts[{cell.source, cell.destination}].push_back(cell);
            }
        }
    }
    mean.platforms.assign(platforms.begin(), platforms.end());
    for (const std::string& source : platforms) {
        for (const std::string& destination : platforms) {
            if (source == destination) {
                continue;
            }
            const std::vector<Cell>& cells = parts[{source, destination}];
            const bool measured =
                std::ranges::count(cells, CellStatus::measured, &Cell::status) > 0;
            mean.cells.push_back(
                {.source = source,
                 .destination = destination,
                 .status = measured        ? CellStatus::measured
                           : cells.empty() ? CellStatus::missing
                                           : CellStatus::failed,
                 .efficiency = mean_efficiency(cells, [](const Cell&) { return true; }),
                 .kernels = std::ssize(cells)});
        }
    }
    score_matrix(mean);
    return mean;
}

std::vector<Offer> offers_of(const std::vector<PlatformResults>& all_results) {
    std::vector<Offer> offers;
    for (const PlatformResults& source : all_results) {
        if (source.best) {
            offers.push_back({&source, *source.best});
            for (Settings& tie : source.near_ties()) {
                offers.push_back({&source, std::move(tie)});
            }
        }
    }
    return offers;
}

std::vector<Settings> unpaired_settings(const Kernel& kernel, const Problem& problem,
                                        const std::vector<Offer>& offers,
                                        const PlatformResults& destination) {
    std::vector<Settings> unpaired;
    for (const auto& [source, settings] : offers) {
        if (source == &destination || !destination.best) {
            continue;
        }
        const Cell cell = apply_settings(kernel, problem, settings, destination);
        if (cell.status == CellStatus::missing && !contains(unpaired, cell.settings)) {
            unpaired.push_back(cell.settings);
        }
    }
    return unpaired;
}

} // namespace crosstune
