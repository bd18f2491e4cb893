#include "tuner/figures/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::figures {
namespace {

/// From just below 0 to just past `most`, with up to ten ticks.
Scale percent_scale(const std::string& label, double most) {
    most = std::max(most, 1.0);
    const double power = std::pow(10, std::floor(std::log10(most)));
    const double step = most / power < 2 ? power / 5 : most / power < 5 ? power / 2 : power;
    Scale scale{.label = label, .low = -0.05 * most, .high = 1.08 * most};
    for (int tick = 0; tick * step <= scale.high; ++tick) {
        scale.ticks.push_back(tick * step);
    }
    return scale;
}

} // namespace

Figure front_figure(const BestReport& best) {
    const FrontPoint& fastest = best.front.front();
    const auto percents = [&](const FrontPoint& point) {
        return At{100 * (point.time_ns / fastest.time_ns - 1),
                  100 * (1 - point.energy_j / fastest.energy_j)};
    };
    const At most = percents(best.front.back());
    const Axes axes{{0, 0},
                    {440, 260},
                    percent_scale("% more time than the fastest", most.x),
                    percent_scale("% energy saved", most.y)};
    Drawing drawing;
    axes.draw(drawing);
    std::vector<At> steps;
    for (const FrontPoint& point : best.front) {
        const At at = axes.at(percents(point).x, percents(point).y);
        if (!steps.empty()) {
            steps.push_back({at.x, steps.back().y});
        }
        steps.push_back(at);
    }
    drawing.line(steps, {});
    for (std::size_t i = 0; i < best.front.size(); ++i) {
        const double y = 10 + 16 * static_cast<double>(i);
        drawing.marker(steps[2 * i], series_marker(i));
        drawing.marker({axes.size.x + 22, y}, series_marker(i));
        drawing.text({axes.size.x + 34, y}, shortened(to_text(best.front[i].settings)),
                     {.size = 11});
    }
    return drawing.finish(fmt::format("Time and energy of {} on {}",
                                      subject_of(best.kernel, best.version, best.problem),
                                      best.platform),
                          {"No measured settings beat one of these in both time and energy."});
}

} // namespace crosstune::figures
