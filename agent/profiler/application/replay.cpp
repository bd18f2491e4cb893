#include "agent/profiler/application/replay.hpp"

#include "agent/profiler/application/environment.hpp"
#include "agent/profiler/linux_events.hpp"

namespace crosstune::profiler {
namespace {

/// None unless the launch has a team of its own.
std::vector<int> team_of(const launch_place& place) {
    struct Team {
        std::mutex mutex;
        std::vector<int> threads;
    } team;
    const auto join_team = [](void* state) {
        auto& joined = *static_cast<Team*>(state);
        const std::scoped_lock lock(joined.mutex);
        joined.threads.push_back(calling_thread());
    };
    if (place.on_team != nullptr) {
        place.on_team(place.thread_limit, join_team, &team);
    }
    return team.threads;
}

} // namespace

std::function<void()> shadow_for(const LaunchDevice& device, MetricSet& metrics,
                                 const profiled_launch& launch) {
    if (launch.writes == nullptr || !metrics.counts_any() ||
        !(device.slowed_by_counting() || metrics.needs_replay())) {
        return {};
    }
    try {
        return device.shadow({launch.writes, static_cast<std::size_t>(launch.write_count)});
    } catch (const CountingFailed& error) {
        warn(std::string("no copy can be made of what a launch writes: ") + error.what());
        return {};
    }
}

LaunchRecord time_launch(const LaunchDevice& device, const profiled_launch& launch) {
    thread_local const int thread = calling_thread();
    return {.start_ns = now_ns(), .duration_ns = device.run(launch), .thread = thread};
}

LaunchRecord count_launch(const LaunchDevice& device, MetricSet& metrics,
                          const profiled_launch& launch, const std::function<void()>& put_back) {
    // Set while memory holds the effect of a run.
    std::optional<LaunchRecord> record;
    Counted work{.run = [&] { record = time_launch(device, launch); },
                 .threads = team_of(launch.place)};
    if (put_back) {
        work.restore = [&] {
            put_back();
            record.reset();
        };
    }
    std::vector<Reading> readings = metrics.count(work);
    try {
        if (put_back && record) {
            work.restore();
        }
    } catch (const CountingFailed& error) {
        warn(std::string("a launch was not undone, so its last pass stands: ") + error.what());
    }
    if (!record) {
        work.run();
    }
    record->readings = std::move(readings);
    return std::move(*record);
}

} // namespace crosstune::profiler
