#include "clients/cli/views/views.hpp"
#include "tuner/figures/partly_searched.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::cli {
namespace {

/// Beyond this many letters in all, columns are headed by number, to fit a terminal.
constexpr std::size_t widest_heading = 64;
constexpr std::size_t most_remarks = 30;

/// Blue to orange, which stays apart under the common kinds of colour blindness.
int colour_of(double efficiency) {
    for (const auto& [least, colour] :
         {std::pair{0.97, 75}, {0.9, 153}, {0.75, 230}, {0.5, 222}, {0.25, 214}}) {
        if (efficiency >= least) {
            return colour;
        }
    }
    return 208;
}

TableCell grid_cell(const Cell& cell) {
    if (cell.no_loss_found && cell.efficiency < 1) {
        return {fmt::format(" {:.2f}~", *cell.efficiency), colour_of(1)};
    }
    return cell.status == CellStatus::measured ? efficiency_cell(cell.efficiency)
           : cell.status == CellStatus::failed ? TableCell(" failed ", 203)
                                               : TableCell(" missing ");
}

/// The cells are in the order of the rows, with no diagonal.
std::vector<TableRow> grid(const MatrixReport& matrix) {
    const bool numbered = join(matrix.platforms).size() > widest_heading;
    std::vector<TableRow> rows{{"settings from"}};
    TableRow means{"mean"};
    std::size_t next = 0;
    for (const std::string& source : matrix.platforms) {
        const std::string number = std::to_string(rows.size());
        rows.front().emplace_back(" " + (numbered ? number : source));
        TableRow& row =
            rows.emplace_back(TableRow{numbered ? fmt::format("{} {}", number, source) : source});
        for (const std::string& destination : matrix.platforms) {
            row.push_back(source == destination ? TableCell(" 1 ")
                                                : grid_cell(matrix.cells.at(next++)));
        }
        row.push_back(efficiency_cell(matrix.by_source.at(source)));
        means.push_back(efficiency_cell(matrix.by_destination.at(source)));
    }
    rows.front().emplace_back(" mean");
    rows.push_back(means);
    return rows;
}

std::string remarks_on(const Cell& cell) {
    std::vector<std::string> remarks;
    if (cell.reason) {
        remarks.push_back(split(*cell.reason, '\n').front());
    }
    // An interval above 1 belongs to settings that have since become the column's best.
    if (cell.interval && cell.is_noisy() && cell.interval->low < 1) {
        remarks.push_back(
            fmt::format("noisy (95%: {:.2f} to {:.2f})", cell.interval->low, cell.interval->high));
    }
    if (cell.near_tie_range && cell.near_tie_range->high - cell.near_tie_range->low >= 0.1) {
        remarks.push_back(fmt::format("the source's near-ties reach from {:.2f} to {:.2f}",
                                      cell.near_tie_range->low, cell.near_tie_range->high));
    }
    for (const RegionLoss& loss : cell.regions) {
        if (!loss.efficiency || loss.added_time >= 0.005) {
            remarks.push_back(loss.efficiency ? fmt::format("{} adds {:.0f}% to the run",
                                                            loss.kernel, 100 * loss.added_time)
                                              : loss.kernel + " has not been measured");
        }
    }
    return join(remarks, "; ");
}

std::string coverage_text(const MatrixReport& matrix) {
    std::string text = fmt::format(
        "score {}, over {} of {} cells{}",
        matrix.score ? fmt::format("{:.4f}", *matrix.score) : "unknown", matrix.scored_cells,
        matrix.cells.size(), matrix.platforms.size() < 2 ? " (a matrix needs two platforms)" : "");
    if (std::ranges::any_of(matrix.cells, [](const Cell& cell) {
            return cell.no_loss_found && cell.efficiency < 1;
        })) {
        text += "\n~ no loss was found: the interval includes 1";
    }
    std::set<std::string> unshared;
    for (const Cell& cell : matrix.cells) {
        for (const auto* names : {&cell.dropped, &cell.defaulted, &cell.equivalent}) {
            unshared.insert(names->begin(), names->end());
        }
    }
    if (!unshared.empty()) {
        text += "\nchanged on the way between platforms: " +
                join(std::vector(unshared.begin(), unshared.end()));
    }
    const std::string partial = figures::partly_searched(matrix);
    text += partial.empty() ? "" : "\nonly part of the space was searched: " + partial;
    return text + (matrix.without_best.empty()
                       ? ""
                       : "\nleft out, having no best: " + join(matrix.without_best));
}

std::vector<TableRow> kernel_scores(const MatrixReport& matrix) {
    std::vector<TableRow> rows{{"kernel", " score", "cells"}};
    for (const auto& [name, part] : matrix.by_kernel) {
        rows.push_back({name, efficiency_cell(part.cells > 0 ? part.score : std::nullopt),
                        fmt::format("{} of {}", part.scored_cells, part.cells)});
    }
    return rows;
}

} // namespace

TableCell efficiency_cell(std::optional<double> efficiency) {
    return efficiency ? TableCell(fmt::format(" {:.2f} ", *efficiency), colour_of(*efficiency))
                      : TableCell(" - ");
}

Document matrix_document(const MatrixReport& matrix) {
    Document document;
    document.paragraph(
        (matrix.by_kernel.empty() ? title_of(matrix.kernel, matrix.version, matrix.problem)
                                  : "mean over kernels") +
        "\nshare of its own best that a platform (column) reaches with another's settings (row)");
    document.table(grid(matrix));
    document.paragraph(coverage_text(matrix));
    if (!matrix.by_kernel.empty()) {
        document.table(kernel_scores(matrix));
    }
    std::vector<std::string> lines;
    for (const Cell& cell : matrix.cells) {
        if (const std::string remarks = remarks_on(cell); !remarks.empty()) {
            lines.push_back(fmt::format("{} -> {}: {}", cell.source, cell.destination, remarks));
        }
    }
    if (lines.size() > most_remarks) {
        lines[most_remarks] = fmt::format("and remarks on {}, which --json gives",
                                          counted(lines.size() - most_remarks, "more cell"));
        lines.resize(most_remarks + 1);
    }
    document.paragraph(join(lines, "\n"));
    return document;
}

} // namespace crosstune::cli
