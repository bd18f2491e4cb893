#include "clients/cli/views.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

/// Beyond this, columns are headed by number, to fit a terminal.
constexpr std::size_t most_named_columns = 4;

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

TableCell number_cell(std::optional<double> efficiency) {
    return efficiency ? TableCell(fmt::format(" {:.2f} ", *efficiency), colour_of(*efficiency))
                      : TableCell(" - ");
}

TableCell grid_cell(const MatrixReport& matrix, const std::string& source,
                    const std::string& destination) {
    const auto cell = std::ranges::find_if(matrix.cells, [&](const Cell& c) {
        return c.source == source && c.destination == destination;
    });
    if (cell == matrix.cells.end()) {
        return " 1 ";
    }
    return cell->status == CellStatus::measured ? number_cell(cell->efficiency)
           : cell->status == CellStatus::failed ? TableCell(" failed ", 203)
                                                : TableCell(" missing ");
}

void print_remarks(const Cell& cell) {
    std::vector<std::string> remarks;
    if (cell.reason) {
        remarks.push_back(split(*cell.reason, '\n').front());
    }
    if (cell.near_tie_range && cell.near_tie_range->high - cell.near_tie_range->low >= 0.05) {
        remarks.push_back(fmt::format("the source's near-ties reach from {:.2f} to {:.2f}",
                                      cell.near_tie_range->low, cell.near_tie_range->high));
    }
    for (const auto& [label, names] :
         {std::pair{"dropped: ", &cell.dropped},
          {"taken from the default: ", &cell.defaulted},
          {"the same launch with another value of ", &cell.equivalent}}) {
        if (!names->empty()) {
            remarks.push_back(label + join(*names));
        }
    }
    if (!remarks.empty()) {
        print(fmt::format("{} -> {}: {}", cell.source, cell.destination, join(remarks, "; ")));
    }
}

} // namespace

void print_matrix(const MatrixReport& matrix) {
    print(title_of(matrix.kernel, matrix.version, matrix.problem) +
          ": share of its own best that a platform (column)\n"
          "reaches with another's settings (row)\n");
    const bool numbered = matrix.platforms.size() > most_named_columns;
    std::vector<TableRow> rows{{"settings from"}};
    TableRow means{"mean"};
    for (const std::string& source : matrix.platforms) {
        const std::string number = std::to_string(rows.size());
        rows.front().emplace_back(" " + (numbered ? number : source));
        TableRow& row =
            rows.emplace_back(TableRow{numbered ? fmt::format("{} {}", number, source) : source});
        for (const std::string& destination : matrix.platforms) {
            row.push_back(grid_cell(matrix, source, destination));
        }
        row.push_back(number_cell(matrix.by_source.at(source)));
        means.push_back(number_cell(matrix.by_destination.at(source)));
    }
    rows.front().emplace_back(" mean");
    rows.push_back(means);
    print_table(rows);
    print(fmt::format("\nscore {}, over {} of {} cells{}",
                      matrix.score ? fmt::format("{:.2f}", *matrix.score) : "unknown",
                      matrix.scored_cells, matrix.cells.size(),
                      matrix.platforms.size() < 2 ? " (a matrix needs two platforms)" : ""));
    std::ranges::for_each(matrix.cells, print_remarks);
    if (!matrix.without_best.empty()) {
        print("no best on " + join(matrix.without_best));
    }
}

} // namespace crosstune::cli
