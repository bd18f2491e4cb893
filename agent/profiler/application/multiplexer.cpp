#include "agent/profiler/application/multiplexer.hpp"

#include "agent/profiler/application/environment.hpp"
#include "agent/profiler/application/replay.hpp"

#include <fmt/core.h>

namespace crosstune::profiler {

Multiplexer::Multiplexer(MetricSet& metrics) : uncounted_(metrics.missed("")) {
    for (std::size_t i = 0; i < uncounted_.size(); ++i) {
        MetricSet alone = metrics.subset({i});
        if (alone.needs_replay()) {
            uncounted_[i].reason = "it needs several passes of one launch; ask for its native "
                                   "events one by one, or use `crosstune profile`";
        } else if (alone.counts_any()) {
            add(metrics, i);
        }
    }
}

void Multiplexer::add(const MetricSet& metrics, std::size_t position) {
    for (Group& group : groups_) {
        std::vector<std::size_t> positions = group.positions;
        positions.push_back(position);
        if (MetricSet wider = metrics.subset(positions); !wider.needs_replay()) {
            group = {std::move(positions), std::move(wider)};
            return;
        }
    }
    groups_.push_back({{position}, metrics.subset({position})});
}

LaunchRecord Multiplexer::count(const LaunchDevice& device, const profiled_launch& launch) {
    if (groups_.empty()) {
        LaunchRecord record = time_launch(device, launch);
        record.readings = uncounted_;
        return record;
    }
    if (groups_.size() > 1 && calls_.empty()) {
        warn(fmt::format("the metrics need {0} passes, so a kernel's calls take turns: each counts "
                         "one pass and has null for the rest, and {0} calls count them all",
                         groups_.size()));
    }
    std::size_t& calls = calls_[{reinterpret_cast<std::uintptr_t>(launch.file), launch.line,
                                 reinterpret_cast<std::uintptr_t>(launch.run)}];
    Group& group = groups_[calls++ % groups_.size()];
    LaunchRecord record = count_launch(device, group.metrics, launch, {});
    std::vector<Reading> readings = uncounted_;
    for (std::size_t i = 0; i < group.positions.size(); ++i) {
        readings[group.positions[i]] = std::move(record.readings[i]);
    }
    record.readings = std::move(readings);
    return record;
}

} // namespace crosstune::profiler
