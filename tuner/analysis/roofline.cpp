#include "tuner/analysis/roofline.hpp"

#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::analysis {

std::optional<double> roofline_time_ns(const Kernel& kernel, const Problem& problem,
                                       const Roofs& roofs) {
    const Instance instance = instantiate(kernel, problem);
    std::map<ElementType, std::int64_t> elements;
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        elements[kernel.arguments[i].type] += instance.arguments[i].elements;
    }
    const Roof arithmetic =
        elements[ElementType::f32] > elements[ElementType::f64] ? Roof::fp32 : Roof::fp64;
    return roofline_time_ns({{to_text(Roof::bandwidth), instance.work_bytes.value_or(0)},
                             {to_text(arithmetic), instance.work_flops.value_or(0)}},
                            roofs);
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
