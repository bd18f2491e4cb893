// Scores an application's implementations against each other, or against the hardware.
#pragma once

#include "schema/reports/efficiency.hpp"
#include "server/store/database/sqlite.hpp"

namespace crosstune::queries {

struct EfficiencyQuestion {
    /// Or the name of one of its kernels.
    std::string application;
    Problem problem;
    /// Empty for all.
    std::vector<std::string> platforms;
    /// `best`, `known`, `roofline`, `peak`, or implementations' names with commas between.
    std::string baseline;
    /// Empty for all.
    std::vector<std::string> implementations;
    /// For `peak`, as `parse_peak` takes them.
    std::vector<std::string> peaks;
    /// As `parse_work` takes it; empty for what the kernels declare.
    std::string work;
};

/// An implementation counts on each device with its latest version, on its fastest platform there.
EfficiencyReport efficiency_of(store::Connection& db, const EfficiencyQuestion& question);

/// The highest rates of the kernels that name a `roof`, on their default problems.
RooflineReport measured_rooflines(store::Connection& db);

} // namespace crosstune::queries
