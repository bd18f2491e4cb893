#include "system/text.hpp"
#include "tuner/figures/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::figures {
namespace {

using Explained = std::map<std::string, const PlatformExplanation*>;

std::string percent_text(double share) {
    return share > 0 && share < 0.005 ? "<1%" : fmt::format("{:.0f}%", 100 * share);
}

/// The most important, over all the platforms, first.
std::vector<std::string> ranked_parameters(const Explained& explained) {
    std::map<std::string, double> totals;
    for (const auto& [name, platform] : explained) {
        for (const ParameterEffect& parameter : platform->parameters) {
            totals[parameter.name] += parameter.importance.value_or(0);
        }
    }
    std::vector<std::string> names = keys_of(totals);
    std::ranges::sort(names, {},
                      [&](const std::string& name) { return std::pair(-totals.at(name), name); });
    return names;
}

void draw_bars(Drawing& drawing, const PlatformExplanation& platform) {
    constexpr double row = 22;
    constexpr double width = 400;
    const double height = row * static_cast<double>(platform.parameters.size());
    for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
        drawing.line({{width * share, 0}, {width * share, height}}, {std::string(grid_grey)});
        drawing.text({width * share, height + 12}, percent_text(share),
                     {.anchor = Anchor::middle, .size = 11});
    }
    drawing.text({width / 2, height + 32}, "Share of the variation in speed",
                 {.anchor = Anchor::middle});
    Grid{{width, row}}.draw_headings(drawing, names_of(platform.parameters), {});
    double y = 0;
    for (const ParameterEffect& parameter : platform.parameters) {
        const double share = parameter.importance.value_or(0);
        drawing.box({0, y + 3}, {width * share, row - 6}, shade_at(Shades::importance, 0.42).fill);
        drawing.text({width * share + 6, y + row / 2}, percent_text(share), {.size = 11});
        y += row;
    }
}

void draw_shares(Drawing& drawing, const Explained& explained) {
    const std::vector<std::string> parameters = ranked_parameters(explained);
    const std::vector<std::string> platforms = in_natural_order(keys_of(explained));
    const Grid grid{platforms.size() <= 12 ? At{62, 24} : At{38, 22}};
    grid.draw_headings(drawing, parameters, platforms);
    for (std::size_t column = 0; column < platforms.size(); ++column) {
        const std::vector<ParameterEffect>& own = explained.at(platforms[column])->parameters;
        for (std::size_t row = 0; row < parameters.size(); ++row) {
            const auto found = std::ranges::find(own, parameters[row], &ParameterEffect::name);
            const auto share = found == own.end() ? std::nullopt : found->importance;
            grid.draw_cell(drawing, {static_cast<double>(column), static_cast<double>(row)},
                           share ? percent_text(*share) : "–",
                           share ? shade_at(Shades::importance, *share)
                                 : Shade{"none", std::string(ink)});
        }
    }
    draw_colour_key(drawing, {0, drawing.bottom() + 22}, Shades::importance,
                    "Share of the variation");
}

} // namespace

Figure importance_figure(const ExplanationReport& report, const std::string& limits) {
    Explained explained;
    std::vector<std::string> modelled;
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const PlatformExplanation& platform : report.platforms) {
        if (platform.reason) {
            by_reason[*platform.reason].push_back(platform.platform);
            continue;
        }
        explained[platform.platform] = &platform;
        if (!platform.exact) {
            modelled.push_back(percent_text(platform.fit.value_or(0)) + " on " + platform.platform);
        }
    }
    std::vector<std::string> notes{
        "A parameter's share counts its interactions with the others, and the points that failed.",
        limits.empty() ? "" : "Only the points with " + limits + ".",
        modelled.empty()
            ? ""
            : "The shares are from a model, which predicts this much of the variance at "
              "points that it has not seen: " +
                  join(modelled) + "."};
    for (const auto& [reason, platforms] : by_reason) {
        notes.push_back(left_out_note(platforms, "because " + reason));
    }
    std::string title = "Importance of the parameters of " +
                        subject_of(report.kernel, report.version, report.problem);
    Drawing drawing;
    if (explained.size() == 1) {
        draw_bars(drawing, *explained.begin()->second);
        title += " on " + explained.begin()->first;
    } else if (!explained.empty()) {
        draw_shares(drawing, explained);
    }
    return drawing.finish(title, notes);
}

} // namespace crosstune::figures
