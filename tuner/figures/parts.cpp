#include "tuner/figures/parts.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace crosstune::figures {
namespace {

struct ColourStop {
    double at;
    std::array<double, 3> rgb;
};

constexpr auto efficiency_stops = std::to_array<ColourStop>({{0, {122, 52, 8}},
                                                             {0.25, {200, 100, 27}},
                                                             {0.5, {243, 178, 98}},
                                                             {0.7, {244, 236, 220}},
                                                             {0.85, {160, 199, 227}},
                                                             {1, {42, 104, 176}}});
constexpr auto importance_stops = std::to_array<ColourStop>(
    {{0, {238, 236, 246}}, {0.15, {188, 178, 222}}, {0.5, {112, 84, 176}}, {1, {58, 24, 116}}});

} // namespace

Shade shade_at(Shades shades, double share) {
    const auto stops = shades == Shades::efficiency ? std::span<const ColourStop>(efficiency_stops)
                                                    : std::span<const ColourStop>(importance_stops);
    std::size_t next = 1;
    while (next + 1 < stops.size() && stops[next].at < share) {
        ++next;
    }
    const auto& [from, first] = stops[next - 1];
    const auto& [to, second] = stops[next];
    constexpr std::array brightness{0.2126, 0.7152, 0.0722};
    std::string fill = "#";
    double luminance = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        const double level = std::lerp(first.at(i), second.at(i),
                                       std::clamp((share - from) / (to - from), 0.0, 1.0));
        fill += fmt::format("{:02x}", std::lround(level));
        luminance += brightness.at(i) * std::pow((level / 255 + 0.055) / 1.055, 2.4);
    }
    // At this luminance black and white have the same contrast.
    return {fill, luminance > 0.179 ? "#000" : "#fff"};
}

double draw_colour_key(Drawing& drawing, At start, Shades shades, const std::string& label) {
    constexpr int steps = 40;
    constexpr double width = 160;
    drawing.text(start, label, {.size = 11});
    const double left = start.x + text_width(label, 11) + 10;
    for (int step = 0; step < steps; ++step) {
        // Each reaches to the end, or a seam would show between two.
        const double x = width * step / steps;
        drawing.box({left + x, start.y - 6}, {width - x, 12},
                    shade_at(shades, (step + 0.5) / steps).fill);
    }
    for (const double share : {0.0, 0.5, 1.0}) {
        drawing.text({left + width * share, start.y + 14},
                     shades == Shades::efficiency ? fmt::format("{}", share)
                                                  : fmt::format("{}%", 100 * share),
                     {.anchor = Anchor::middle, .size = 10});
    }
    return left + width;
}

Marker series_marker(std::size_t series) {
    // After Okabe and Ito.
    constexpr std::array colours{"#3b82d0", "#e08a1e", "#10a37f", "#cc79a7",
                                 "#63bdf0", "#d5541c", "#b8a818", "#8d6fd1"};
    return {colours.at(series % colours.size()), series};
}

std::string left_out_note(const std::vector<std::string>& platforms, const std::string& why) {
    std::vector<std::string> names = in_natural_order(platforms);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names.empty() ? "" : fmt::format("Left out, {}: {}.", why, join(names));
}

void Grid::draw_headings(Drawing& drawing, const std::vector<std::string>& rows,
                         const std::vector<std::string>& columns) const {
    double y = cell.y / 2;
    for (const std::string& name : rows) {
        drawing.text({-8, y}, shortened(name), {.anchor = Anchor::end});
        y += cell.y;
    }
    const bool slanted = std::ranges::any_of(
        columns, [this](const std::string& name) { return text_width(name) > cell.x - 4; });
    double x = cell.x / 2;
    for (const std::string& name : columns) {
        drawing.text({x, -10}, shortened(name),
                     slanted ? TextStyle{.degrees = 45} : TextStyle{.anchor = Anchor::middle});
        x += cell.x;
    }
}

void Grid::draw_cell(Drawing& drawing, At column_and_row, const std::string& text,
                     const Shade& shade, const Stroke& edge) const {
    const At corner{column_and_row.x * cell.x, column_and_row.y * cell.y};
    drawing.box({corner.x + 1, corner.y + 1}, {cell.x - 2, cell.y - 2}, shade.fill, edge);
    drawing.text(
        {corner.x + cell.x / 2, corner.y + cell.y / 2}, text,
        {.anchor = Anchor::middle, .size = cell.x < 50 ? 10.0 : 12.0, .colour = shade.text});
}

double Scale::share_at(double value) const {
    return logarithmic ? std::log(value / low) / std::log(high / low)
                       : (value - low) / (high - low);
}

Scale log_scale(const std::string& label, double low, double high) {
    Scale scale{.label = label, .low = low, .high = high, .logarithmic = true};
    for (int power = -12; power <= 12; ++power) {
        for (const double digit : {1, 3}) {
            const double tick = digit * std::pow(10, power);
            if (tick >= low && tick <= high && (digit == 1 || high / low < 1e5)) {
                scale.ticks.push_back(tick);
            }
        }
    }
    return scale;
}

At Axes::at(double x_value, double y_value) const {
    return {corner.x + size.x * x.share_at(x_value), corner.y + size.y * (1 - y.share_at(y_value))};
}

void Axes::draw(Drawing& drawing) const {
    const Stroke faint{std::string(grid_grey)};
    const double bottom = corner.y + size.y;
    for (const double tick : x.ticks) {
        drawing.line({at(tick, y.low), at(tick, y.high)}, faint);
        drawing.text({at(tick, y.low).x, bottom + 14}, fmt::format("{:g}", tick),
                     {.anchor = Anchor::middle, .size = 11});
    }
    double widest = 0;
    for (const double tick : y.ticks) {
        const std::string text = fmt::format("{:g}", tick);
        widest = std::max(widest, text_width(text, 11));
        drawing.line({at(x.low, tick), at(x.high, tick)}, faint);
        drawing.text({corner.x - 8, at(x.low, tick).y}, text, {.anchor = Anchor::end, .size = 11});
    }
    drawing.box(corner, size, "none", {"#8a93a1"});
    drawing.text({corner.x + size.x / 2, bottom + 34}, x.label, {.anchor = Anchor::middle});
    drawing.text({corner.x - widest - 22, corner.y + size.y / 2}, y.label,
                 {.anchor = Anchor::middle, .degrees = 90});
}

} // namespace crosstune::figures
