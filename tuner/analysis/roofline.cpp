#include "tuner/analysis/roofline.hpp"

#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::analysis {

namespace {

constexpr std::string_view mix_prefix = "bandwidth_";

std::int64_t percent_written(const Kernel& kernel, const Instance& instance) {
    double read = 0;
    double written = 0;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        const auto bytes = static_cast<double>(
            array.field ? 0 : instance.arguments[i].elements * element_bytes(array.type));
        read += array.role == Role::out ? 0 : bytes;
        written += array.role == Role::in ? 0 : bytes;
    }
    return written > 0 ? std::llround(100 * written / (read + written)) : 0;
}

/// The time for a byte is taken to be linear between two mixes.
std::optional<double> bandwidth_at(std::int64_t percent, const Roofs& roofs) {
    const std::map<std::int64_t, double> by_percent = bandwidths_by_percent_written(roofs);
    if (by_percent.empty()) {
        return std::nullopt;
    }
    const auto above = by_percent.lower_bound(percent);
    if (above == by_percent.begin() || above == by_percent.end()) {
        return (above == by_percent.end() ? std::prev(above) : above)->second;
    }
    const auto& [low, low_rate] = *std::prev(above);
    return 1 /
           std::lerp(1 / low_rate, 1 / above->second,
                     static_cast<double>(percent - low) / static_cast<double>(above->first - low));
}

} // namespace

std::string bandwidth_name_for(const Kernel& kernel, const Problem& problem) {
    return std::string(mix_prefix) +
           std::to_string(percent_written(kernel, instantiate(kernel, problem)));
}

std::map<std::int64_t, double> bandwidths_by_percent_written(const Roofs& roofs) {
    std::map<std::int64_t, double> by_percent;
    for (const auto& [name, rate] : roofs) {
        if (name.starts_with(mix_prefix)) {
            by_percent[parse_integer(name.substr(mix_prefix.size())).value_or(0)] = rate;
        }
    }
    return by_percent;
}

Roofs roofs_among(Roofs roofs, bool of_arithmetic) {
    std::erase_if(roofs, [&](const auto& roof) {
        return roof.first.starts_with(to_text(Roof::bandwidth)) == of_arithmetic;
    });
    return roofs;
}

std::optional<double> roofline_time_ns(const Kernel& kernel, const Problem& problem,
                                       const Roofs& roofs) {
    const Instance instance = instantiate(kernel, problem);
    std::map<ElementType, std::int64_t> elements;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        elements[kernel.arguments[i].type] += instance.arguments[i].elements;
    }
    const Roof arithmetic =
        elements[ElementType::f32] > elements[ElementType::f64] ? Roof::fp32 : Roof::fp64;
    Roofs own = roofs;
    if (const auto bandwidth = bandwidth_at(percent_written(kernel, instance), roofs)) {
        own[to_text(Roof::bandwidth)] = *bandwidth;
    }
    return roofline_time_ns({{to_text(Roof::bandwidth), instance.work_bytes.value_or(0)},
                             {to_text(arithmetic), instance.work_flops.value_or(0)}},
                            own);
}

std::optional<double> roofline_time_ns(const std::map<std::string, double>& work,
                                       const Roofs& roofs) {
    double seconds = 0;
    for (const auto& [roof, amount] : work) {
        if (const auto rate = roofs.find(roof); rate != roofs.end()) {
            seconds = std::max(seconds, amount / rate->second);
        }
    }
    return seconds > 0 ? std::optional(seconds * 1e9) : std::nullopt;
}

std::map<std::string, double> parse_work(const std::string& text) {
    std::map<std::string, double> work;
    for (const std::string& pair : split(text, ',')) {
        const std::vector<std::string> sides = split(pair, '=');
        const std::string name = trim(sides[0]);
        const double amount = sides.size() == 2 ? parse_real(sides[1]).value_or(0) : 0;
        if (!std::isfinite(amount) || amount <= 0 ||
            (name != "bytes" && name != "fp32" && name != "fp64")) {
            throw InputError(fmt::format(
                R"(work: "{}" is not like bytes=2e8,fp32=1.4e11 (for one call))", text));
        }
        work[name == "bytes" ? to_text(Roof::bandwidth) : name] = amount;
    }
    return work;
}

std::pair<std::string, Roofs> parse_peak(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    Roofs roofs;
    for (const std::string& pair :
         split(colon == std::string::npos ? "" : text.substr(colon + 1), ',')) {
        const std::vector<std::string> sides = split(pair, '=');
        const double rate = sides.size() == 2 ? parse_real(sides[1]).value_or(0) * 1e9 : 0;
        if (!std::isfinite(rate) || rate <= 0 ||
            !contains(names_of_values(Roof{}), trim(sides[0]))) {
            throw InputError(fmt::format(
                R"(peak: "{}" is not like DEVICE:bandwidth=200,fp32=1800,fp64=900 (GB/s and GFLOP/s))",
                text));
        }
        roofs[trim(sides[0])] = rate;
    }
    return {trim(text.substr(0, colon)), roofs};
}

} // namespace crosstune::analysis
