#include "system/text.hpp"
#include "tuner/figures/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::figures {
namespace {

/// Of more, none gets a colour.
constexpr std::size_t most_coloured = 8;

struct Step {
    double efficiency = 0;
    bool failed = false;
    bool rough = false;
};

struct CascadeLine {
    /// Empty if it is not in the key.
    std::string label;
    std::vector<Step> steps;
    Stroke stroke;
    std::optional<Marker> marker;
};

CascadeLine tuned_line(const MatrixReport& matrix, const std::string& source) {
    CascadeLine line{.steps = {{1}}};
    for (const Cell& cell : matrix.cells) {
        if (cell.source == source && cell.status != CellStatus::missing) {
            line.steps.push_back(
                {cell.efficiency.value_or(0), cell.status == CellStatus::failed, cell.is_noisy()});
        }
    }
    return line;
}

CascadeLine portable_line(const std::string& label, const PortableChoice& choice, bool dashed) {
    CascadeLine line{.label = label,
                     .stroke = Stroke{.width = 2.5, .dashed = dashed},
                     .marker = Marker{.shape = dashed ? 1U : 0U}};
    for (const auto& [platform, efficiency] : choice.efficiency) {
        line.steps.push_back({efficiency, false, contains(choice.unconfirmed, platform)});
    }
    return line;
}

std::vector<CascadeLine> lines_of(const PortableReport& portable, const MatrixReport& matrix,
                                  std::vector<std::string>& notes) {
    std::vector<CascadeLine> lines;
    const std::size_t count = matrix.platforms.size();
    for (const std::string& source : in_natural_order(matrix.platforms)) {
        const Marker marker = series_marker(lines.size());
        CascadeLine& line = lines.emplace_back(tuned_line(matrix, source));
        line.stroke = {count <= most_coloured ? marker.colour : "#aab2be", 1.4};
        if (count <= most_coloured) {
            line.label = "tuned on " + shortened(source);
            line.marker = marker;
        } else if (lines.size() == 1) {
            line.label = fmt::format("tuned on one of the {} platforms", count);
        }
    }
    if (!portable.by_mean || !portable.by_worst_case) {
        notes.emplace_back("No settings have run correctly on all of these platforms.");
        return lines;
    }
    const auto add = [&](const std::string& label, const PortableChoice& choice, bool dashed) {
        lines.push_back(portable_line(label, choice, dashed));
        notes.push_back(fmt::format("The {}: {}", label, to_text(choice.settings)));
    };
    const bool same = portable.by_mean->settings == portable.by_worst_case->settings;
    add(same ? "most portable" : "best mean", *portable.by_mean, false);
    if (!same) {
        add("best worst case", *portable.by_worst_case, true);
    }
    return lines;
}

void draw_line(Drawing& drawing, const Axes& axes, CascadeLine line) {
    std::ranges::sort(line.steps, {}, [](const Step& step) {
        return std::tuple(-step.efficiency, step.failed, step.rough);
    });
    std::vector<At> points;
    for (const Step& step : line.steps) {
        points.push_back(axes.at(static_cast<double>(points.size() + 1), step.efficiency));
    }
    drawing.line(points, line.stroke);
    for (std::size_t i = 0; i < points.size(); ++i) {
        if (line.steps[i].failed) {
            drawing.cross(points[i]);
        } else if (line.marker || line.steps[i].rough) {
            Marker marker = line.marker.value_or(Marker{line.stroke.colour});
            marker.hollow = line.steps[i].rough;
            drawing.marker(points[i], marker);
        }
    }
}

void draw_cascade_key(Drawing& drawing, At at, const std::vector<CascadeLine>& lines) {
    const auto label = [&](const std::string& text) {
        drawing.text({at.x + 20, at.y}, text, {.size = 11});
        at.y += 18;
    };
    bool failed = false;
    bool rough = false;
    for (const CascadeLine& line : lines) {
        failed = failed || std::ranges::any_of(line.steps, &Step::failed);
        rough = rough || std::ranges::any_of(line.steps, &Step::rough);
        if (!line.label.empty()) {
            drawing.line({{at.x - 14, at.y}, {at.x + 14, at.y}}, line.stroke);
            if (line.marker) {
                drawing.marker(at, *line.marker);
            }
            label(line.label);
        }
    }
    if (failed) {
        drawing.cross(at);
        label("failed there");
    }
    if (rough) {
        drawing.marker(at, {.hollow = true});
        label("hollow: noisy, or from few samples");
    }
}

} // namespace

Figure cascade_figure(const PortableReport& portable, const MatrixReport& matrix) {
    std::vector<std::string> notes{
        "A line is one choice of settings, on the platforms where it has run, from its best to its "
        "worst. Efficiency is a platform's speed over that with its own best."};
    const std::vector<CascadeLine> lines = lines_of(portable, matrix, notes);
    const std::size_t count = matrix.platforms.size();
    Axes axes{.size = {400, 270},
              .x = {"Platforms, from best to worst", 0.7, static_cast<double>(count) + 0.3},
              .y = {"Efficiency", -0.04, 1.04, {0, 0.2, 0.4, 0.6, 0.8, 1}}};
    for (std::size_t tick = 1; tick <= count; tick += (count + 11) / 12) {
        axes.x.ticks.push_back(static_cast<double>(tick));
    }
    Drawing drawing;
    axes.draw(drawing);
    for (const CascadeLine& line : lines) {
        draw_line(drawing, axes, line);
    }
    draw_cascade_key(drawing, {axes.size.x + 30, 10}, lines);
    notes.push_back(left_out_note(matrix.without_best, "having no best"));
    return drawing.finish("Cascade of settings of " +
                              subject_of(portable.kernel, portable.version, portable.problem),
                          notes);
}

} // namespace crosstune::figures
