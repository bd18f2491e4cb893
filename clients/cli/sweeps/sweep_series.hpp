// Sweeping several kernels, each with its other implementations, as one command.
#pragma once

#include "clients/cli/sweeps/sweep_session.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::cli {

struct Application {
    Package kernel;
    /// Each runs on those of the kernel's platforms that it is meant for.
    std::vector<Package> others;
};

struct SweepSeries {
    /// With no kernel. A time budget is for the whole series, and a count for each kernel.
    SweepRequest request;
    bool small = false;
    /// Measure the roofs of the devices that have none.
    bool with_roofs = false;
    bool detach = false;
    std::vector<Application> applications;
};

struct SeriesOutcome {
    std::vector<SweepReport> sweeps;
    bool complete = true;
};

/// A kernel that is refused, or fails, is noted and does not stop the rest.
SeriesOutcome sweep_series(SweepSession& session, const SweepSeries& series);

/// Of a series that was queued for kinds of node, once its sweeps have ended.
SeriesOutcome outcome_of(const SweepSeries& series, std::vector<SweepReport> sweeps);

void print_series(const SeriesOutcome& outcome, const SweepSeries& series, bool as_json);

} // namespace crosstune::cli
