// Metrics that need several passes, spread over a kernel's calls so that each call runs once.
#pragma once

#include "agent/profiler/application/journal.hpp"
#include "agent/profiler/application/launch_device.hpp"

namespace crosstune::profiler {

/// One thread at a time may use it.
class Multiplexer {
public:
    explicit Multiplexer(MetricSet& metrics);

    /// Does the launch once, and counts the metrics whose turn it is. The others have no value.
    LaunchRecord count(const LaunchDevice& device, const profiled_launch& launch);

private:
    /// Metrics that fit one pass together.
    struct Group {
        std::vector<std::size_t> positions;
        MetricSet metrics;
    };

    void add(const MetricSet& metrics, std::size_t position);

    std::vector<Group> groups_;
    /// For every metric, with a reason where it has no turn.
    std::vector<Reading> uncounted_;
    /// By the launch's file, line and code, which differs between the steps of a chain.
    std::map<std::tuple<std::uintptr_t, int, std::uintptr_t>, std::size_t> calls_;
};

} // namespace crosstune::profiler
