#include "agent/profiler/report.hpp"

#include <fmt/core.h>

#include <cmath>

namespace crosstune::profiler {

std::string json_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
            quoted += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

std::string count_text(double value) {
    return value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{}", value);
}

std::string metrics_member(const std::vector<Reading>& readings,
                           std::optional<double> duration_ns) {
    std::string text = R"("Metrics": {)";
    for (const Reading& reading : readings) {
        text += fmt::format("{}: {}, ", json_string(reading.metric),
                            reading.value ? json_string(count_text(*reading.value)) : "null");
    }
    return text + R"("kernelDuration": )" +
           (duration_ns ? fmt::format(R"("{:.0f}ns"}})", *duration_ns) : "null}");
}

} // namespace crosstune::profiler
