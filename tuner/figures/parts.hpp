// What several figures have: colours, keys, axes and grids of shaded cells.
#pragma once

#include "tuner/figures/drawing.hpp"

namespace crosstune::figures {

/// Both run from 0 to 1, read alike with any kind of colour blindness, and are the dashboard's.
enum class Shades : std::uint8_t { efficiency, importance };

struct Shade {
    std::string fill;
    /// Black or white, whichever reads better on it.
    std::string text;
};

Shade shade_at(Shades shades, double share);

/// Returns the x at which it ends.
double draw_colour_key(Drawing& drawing, At start, Shades shades, const std::string& label);

/// No two of the first 40 are alike.
Marker series_marker(std::size_t series);

/// A sentence that names the platforms, or nothing if there are none.
std::string left_out_note(const std::vector<std::string>& platforms, const std::string& why);

/// Cells in rows and columns, from the origin.
struct Grid {
    At cell;

    void draw_headings(Drawing& drawing, const std::vector<std::string>& rows,
                       const std::vector<std::string>& columns) const;
    void draw_cell(Drawing& drawing, At column_and_row, const std::string& text, const Shade& shade,
                   const Stroke& edge = {.width = 0}) const;
};

struct Scale {
    std::string label;
    double low = 0;
    double high = 1;
    std::vector<double> ticks;
    bool logarithmic = false;

    /// From 0 at `low` to 1 at `high`.
    [[nodiscard]] double share_at(double value) const;
};

/// With ticks at 1, 3, 10, 30 and so on, or over a wide range at the powers of ten.
Scale log_scale(const std::string& label, double low, double high);

struct Axes {
    At corner;
    At size;
    Scale x;
    Scale y;

    [[nodiscard]] At at(double x_value, double y_value) const;
    void draw(Drawing& drawing) const;
};

} // namespace crosstune::figures
