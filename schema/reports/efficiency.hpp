// Application and architectural efficiency of what a database holds.
#pragma once

#include "schema/reports/scores.hpp"

namespace crosstune::inline schema {

enum class Roof : std::uint8_t { bandwidth, fp32, fp64 };
inline std::vector<std::string> names_of_values(Roof /*tag*/) {
    return {"bandwidth", "fp32", "fp64"};
}

/// Bytes or operations a second, by the roof's name.
using Roofs = std::map<std::string, double>;

struct RooflineReport {
    std::map<std::string, Roofs> devices;
};

/// An implementation that became the fastest known on a device.
struct RecordEntry {
    std::string device;
    std::string kernel;
    std::string version;
    std::string platform;
    double time_ns = 0;
    std::string since;
};

struct EfficiencyReport : ScoreReport {
    std::string application;
    Problem problem;
    /// Oldest first.
    std::vector<RecordEntry> records;
};

} // namespace crosstune::inline schema
