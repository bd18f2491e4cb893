#include "system/text.hpp"
#include "tuner/figures/partly_searched.hpp"
#include "tuner/figures/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::figures {
namespace {

Shade failed_shade() { return {"#2b2f38", "#fff"}; }
Shade no_shade() { return {"none", std::string(ink)}; }
Stroke missing_edge() { return {.colour = "#8a93a1", .dashed = true}; }

std::string share_text(std::optional<double> share) {
    return share ? fmt::format("{:.2f}", *share) : "–";
}

void draw_move(Drawing& drawing, const Grid& grid, At place, const Cell& cell) {
    switch (cell.status) {
    case CellStatus::measured:
        grid.draw_cell(drawing, place, share_text(cell.efficiency) + (cell.is_noisy() ? "*" : ""),
                       shade_at(Shades::efficiency, cell.efficiency.value_or(0)));
        break;
    case CellStatus::failed: grid.draw_cell(drawing, place, "failed", failed_shade()); break;
    case CellStatus::missing:
        grid.draw_cell(drawing, place, grid.cell.x < 50 ? "?" : "not run", no_shade(),
                       missing_edge());
        break;
    }
}

void draw_matrix_key(Drawing& drawing, const MatrixReport& matrix) {
    const auto any = [&](auto test) { return std::ranges::any_of(matrix.cells, test); };
    draw_colour_key(drawing, {0, drawing.bottom() + 22}, Shades::efficiency, "Efficiency");
    const auto entry = [&](const std::string& fill, const Stroke& edge, const char* label) {
        const double y = drawing.bottom() + 6;
        drawing.box({0, y}, {22, 13}, fill, edge);
        drawing.text({30, y + 6.5}, label, {.size = 11});
        return y + 6.5;
    };
    if (any([](const Cell& cell) { return cell.status == CellStatus::failed; })) {
        entry(failed_shade().fill, {.width = 0}, "failed there, and counts as 0");
    }
    if (any([](const Cell& cell) { return cell.status == CellStatus::missing; })) {
        entry("none", missing_edge(), "not run, and left out of the means");
    }
    if (any([](const Cell& cell) { return cell.is_noisy(); })) {
        drawing.text(
            {11, entry("none", {.width = 0}, "noisy: the 95% interval spans 0.1 or more") + 3}, "*",
            {.anchor = Anchor::middle, .size = 14});
    }
}

std::string search_note(const MatrixReport& matrix) {
    const std::string partial = partly_searched(matrix);
    return partial.empty() ? "" : "Part of the space was searched: " + partial + ".";
}

} // namespace

Figure matrix_figure(const MatrixReport& matrix) {
    const std::vector<std::string> names = in_natural_order(matrix.platforms);
    const auto count = static_cast<double>(names.size());
    const Grid grid{names.size() <= 12 ? At{62, 32} : At{38, 22}};
    std::vector<std::string> headings = names;
    headings.emplace_back("Mean");
    Drawing drawing;
    grid.draw_headings(drawing, headings, headings);
    drawing.text({-8, -10}, "Tuned on", {.anchor = Anchor::end, .bold = true});
    drawing.text({count * grid.cell.x / 2, drawing.top() - 12}, "Run on",
                 {.anchor = Anchor::middle, .bold = true});
    std::map<std::string, double> position;
    for (const std::string& name : names) {
        const auto at = static_cast<double>(position.size());
        position[name] = at;
        grid.draw_cell(drawing, {at, at}, "1", {"#eef1f5", "#566070"});
        grid.draw_cell(drawing, {count, at}, share_text(matrix.by_source.at(name)), no_shade());
        grid.draw_cell(drawing, {at, count}, share_text(matrix.by_destination.at(name)),
                       no_shade());
    }
    grid.draw_cell(drawing, {count, count},
                   share_text(matrix.scored_cells > 0 ? matrix.score : std::nullopt), no_shade(),
                   {});
    for (const Cell& cell : matrix.cells) {
        draw_move(drawing, grid, {position.at(cell.destination), position.at(cell.source)}, cell);
    }
    draw_matrix_key(drawing, matrix);
    const bool is_mean = !matrix.by_kernel.empty() || matrix.version.empty();
    const std::string group = matrix.kernel == "suite" ? "the suite" : "all kernels";
    return drawing.finish(
        is_mean ? "Mean efficiency of " + group
                : "Efficiency of " + subject_of(matrix.kernel, matrix.version, matrix.problem),
        {fmt::format("A cell is the speed of its column's platform with the best settings of its "
                     "row's, over the speed with its own. The score, in the corner, is the mean of "
                     "{} of {} cells.",
                     matrix.scored_cells, matrix.cells.size()),
         is_mean ? "Kernels, each on its default problem: " + join(keys_of(matrix.by_kernel)) + "."
                 : "",
         names.size() < 2 ? "A matrix needs two platforms." : "", search_note(matrix),
         left_out_note(matrix.without_best, "having no best")});
}

} // namespace crosstune::figures
