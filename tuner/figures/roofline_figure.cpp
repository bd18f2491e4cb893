#include "system/text.hpp"
#include "tuner/figures/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace crosstune::figures {
namespace {

/// Work per nanosecond is gigabytes or GFLOP per second.
struct PlacedKernel {
    std::string label;
    double flops_per_byte = 0;
    double rate = 0;
};

std::string rate_text(double rate) {
    return fmt::format("{:.{}f}", rate, rate < 9.995 ? 2 : rate < 99.95 ? 1 : 0);
}

void draw_roofs(Drawing& drawing, const Axes& axes, double bandwidth, const Roofs& ceilings,
                double top) {
    const Stroke bold{.width = 2};
    if (bandwidth > 0) {
        const double ridge = top / bandwidth;
        const At from = axes.at(axes.x.low, axes.x.low * bandwidth);
        const At to = axes.at(ridge, top);
        drawing.line({from, to}, bold);
        drawing.text({std::lerp(from.x, to.x, 0.5) - 7, std::lerp(from.y, to.y, 0.5) - 9},
                     rate_text(bandwidth) + " GB/s",
                     {.anchor = Anchor::middle,
                      .size = 11,
                      .degrees = std::round(std::atan2(from.y - to.y, to.x - from.x) * 180 /
                                            std::numbers::pi)});
    }
    for (const auto& [name, rate] : ceilings) {
        const double start = bandwidth > 0 ? std::max(rate / bandwidth, axes.x.low) : axes.x.low;
        const At end = axes.at(axes.x.high, rate);
        drawing.line({axes.at(start, rate), end}, bold);
        // Kernels lie under a roof, so its label goes above it unless the higher roof is there.
        const bool is_cramped = rate < top && end.y - axes.at(axes.x.high, top).y < 18;
        drawing.text({end.x - 5, end.y + (is_cramped ? 10 : -10)},
                     fmt::format("{} {} GFLOP/s", upper_case(name), rate_text(rate)),
                     {.anchor = Anchor::end, .size = 11});
    }
}

void draw_device(Drawing& drawing, double y, const Roofs& roofs,
                 const std::vector<PlacedKernel>& kernels, const std::vector<std::string>& labels) {
    double bandwidth = 0;
    double top = 0;
    Roofs ceilings;
    for (const auto& [name, rate] : roofs) {
        double& roof = name.starts_with(to_text(Roof::bandwidth)) ? bandwidth : ceilings[name];
        roof = std::max(roof, rate / 1e9);
        top = ceilings.contains(name) ? std::max(top, rate / 1e9) : top;
    }
    top = top > 0 ? top : 10 * bandwidth;
    const double ridge = bandwidth > 0 ? top / bandwidth : 1;
    At low{ridge / 100, top / 100};
    At high{ridge * 10, top};
    for (const PlacedKernel& kernel : kernels) {
        low = {std::min(low.x, kernel.flops_per_byte), std::min(low.y, kernel.rate)};
        high = {std::max(high.x, kernel.flops_per_byte), std::max(high.y, kernel.rate)};
    }
    for (const auto& [name, rate] : ceilings) {
        low.y = std::min(low.y, rate);
    }
    low.y = bandwidth > 0 ? std::min(low.y, low.x * bandwidth) : low.y;
    const Axes axes{{0, y},
                    {440, 300},
                    log_scale("FLOP per byte", low.x / 2, high.x * 2),
                    log_scale("GFLOP/s", low.y / 2, high.y * 2.5)};
    axes.draw(drawing);
    draw_roofs(drawing, axes, bandwidth, ceilings, top);
    for (std::size_t series = 0; series < labels.size(); ++series) {
        bool is_here = false;
        for (const PlacedKernel& kernel : kernels) {
            if (kernel.label == labels[series]) {
                drawing.marker(axes.at(kernel.flops_per_byte, kernel.rate), series_marker(series));
                is_here = true;
            }
        }
        if (is_here) {
            drawing.marker({axes.size.x + 22, y + 10}, series_marker(series));
            drawing.text({axes.size.x + 34, y + 10}, shortened(labels[series]), {.size = 11});
            y += 16;
        }
    }
}

} // namespace

Figure roofline_figure(const RooflineReport& roofs, const RatesReport& rates) {
    std::map<std::string, std::vector<PlacedKernel>> by_device;
    std::vector<std::string> labels;
    std::vector<std::string> unplaced;
    for (const Rate& rate : rates.rates) {
        if (!roofs.devices.contains(rate.device)) {
            continue;
        }
        const double flops = rate.flops.value_or(0);
        const double bytes = rate.bytes.value_or(0);
        if (flops <= 0 || bytes <= 0) {
            unplaced.push_back(rate.kernel);
            continue;
        }
        const std::string label = trim(rate.kernel + " " + to_text(rate.problem));
        by_device[rate.device].push_back({label, flops / bytes, flops / rate.time_ns});
        if (!contains(labels, label)) {
            labels.push_back(label);
        }
    }
    const std::vector<std::string> devices = in_natural_order(keys_of(roofs.devices));
    Drawing drawing;
    for (const std::string& device : devices) {
        const double y = device == devices.front() ? 0 : drawing.bottom() + 44;
        if (devices.size() > 1) {
            drawing.text({0, y - 12}, shortened(device, 60), {.bold = true});
        }
        draw_device(drawing, y, roofs.devices.at(device), by_device[device], labels);
    }
    return drawing.finish(
        devices.size() == 1 ? "Roofline of " + devices.front()
                            : fmt::format("Rooflines of {} devices", devices.size()),
        {"The roofs are measured. A mark is a kernel's best on one platform of the device, by the "
         "work that it declares. A problem that fits in cache can pass the roof.",
         left_out_note(unplaced, "declaring no flops or no bytes")});
}

} // namespace crosstune::figures
