#include "tuner/analysis/matrix.hpp"

#include "schema/json/wire.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>
#include <set>

namespace crosstune::analysis {
namespace {

/// A tie that lands above 1 shows as 1.
double shown_efficiency(double ratio) { return std::min(ratio, 1.0); }

Cell make_cell(const ComparisonRule& source, const ComparisonRule& destination) {
    space::Translation carried = destination.carry(*source.best);
    const auto [best, near_tie_range] = destination.transfer_from(source);
    return {.source = source.platform,
            .destination = destination.platform,
            .status = !best.ratio   ? CellStatus::missing
                      : best.reason ? CellStatus::failed
                                    : CellStatus::measured,
            .efficiency = best.ratio ? std::optional(shown_efficiency(*best.ratio)) : std::nullopt,
            .raw_efficiency = best.reason ? std::nullopt : best.ratio,
            .interval = best.interval,
            .near_tie_range = near_tie_range,
            .settings = std::move(carried.settings),
            .dropped = std::move(carried.dropped),
            .defaulted = std::move(carried.defaulted),
            .equivalent = std::move(carried.equivalent),
            .reason = best.reason};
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

bool has_sound_best(const Kernel& kernel, const Problem& problem,
                    const statistics::PlatformResults& results) {
    return results.best && !results.failures.contains(*results.best) &&
           !space::broken_constraint(kernel_on(kernel, results.platform.backend), problem,
                                     *results.best);
}

Comparison compare_paired(const Kernel& kernel, const Problem& problem,
                          const statistics::PlatformResults& results, const Settings& settings) {
    if (const auto failure = results.failures.find(settings); failure != results.failures.end()) {
        return failed_comparison(failure->second.status, failure->second.message);
    }
    if (const auto broken = space::broken_constraint(kernel, problem, settings)) {
        return {.ratio = 0, .reason = broken};
    }
    if (const auto pair = results.pairing(settings)) {
        const statistics::Ratio ratio = pair->efficiency();
        return {ratio.value, ratio.interval};
    }
    return {};
}

Transfer compute_transfer(const ComparisonRule& source, const ComparisonRule& destination) {
    const Comparison of_best =
        destination.compare(encode(destination.carry(*source.best).settings), true);
    if (!of_best.ratio) {
        return {of_best};
    }
    Interval range{shown_efficiency(*of_best.ratio), shown_efficiency(*of_best.ratio)};
    const bool is_kept = destination.keeps_all_of(source);
    source.for_each_near_tie([&](const std::string& tie) {
        const std::string carried =
            is_kept ? tie : encode(destination.carry(decode<Settings>(tie)).settings);
        if (const auto ratio = destination.compare(carried, false).ratio) {
            range = {std::min(range.low, *ratio), std::max(range.high, shown_efficiency(*ratio))};
        }
    });
    return {of_best, range};
}

Transfer ComparisonRule::transfer_from(const ComparisonRule& source) const {
    return compute_transfer(source, *this);
}

MatrixReport make_matrix(const std::vector<const ComparisonRule*>& platforms) {
    MatrixReport matrix;
    for (const ComparisonRule* source : platforms) {
        if (!source->best) {
            matrix.without_best.push_back(source->platform);
            continue;
        }
        matrix.platforms.push_back(source->platform);
        matrix.bests[source->platform] = *source->best;
        if (source->best_time_ns) {
            matrix.best_time_ns[source->platform] = *source->best_time_ns;
        }
        for (const ComparisonRule* destination : platforms) {
            if (destination != source && destination->best) {
                matrix.cells.push_back(make_cell(*source, *destination));
            }
        }
    }
    score_matrix(matrix);
    return matrix;
}

void score_matrix(MatrixReport& matrix) {
    for (Cell& cell : matrix.cells) {
        cell.no_loss_found =
            cell.status == CellStatus::measured && cell.interval && cell.interval->high >= 1;
    }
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

} // namespace crosstune::analysis
