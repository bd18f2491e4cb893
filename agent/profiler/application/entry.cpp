// What the portable library's headers load into an application. Nothing here may stop it.
#include "agent/profiler/application/environment.hpp"
#include "agent/profiler/application/multiplexer.hpp"
#include "agent/profiler/application/output_file.hpp"
#include "agent/profiler/application/replay.hpp"

#include <unistd.h>

#include <atomic>

namespace crosstune::profiler {
namespace {

/// Clears a flag that has been set, however the launch ends.
template <class Flag>
class Raised {
public:
    explicit Raised(Flag& flag) : flag_(flag) {}
    Raised(const Raised&) = delete;
    Raised& operator=(const Raised&) = delete;
    ~Raised() { flag_ = false; }

private:
    Flag& flag_;
};

const LaunchDevice* device_if_any(const profiled_launch& launch) {
    try {
        return &device_of(launch);
    } catch (const Error& error) {
        warn(std::string("a launch in ") + launch.function + " is not profiled: " + error.what());
        return nullptr;
    }
}

/// Says why a figure is missing, and drops the reason so that records stay small.
void explain_gaps(LaunchRecord& record) {
    if (!record.duration_ns) {
        warn("kernelDuration is unavailable: the device did not finish timing a launch");
    }
    for (Reading& reading : record.readings) {
        if (!reading.value && !reading.reason.empty()) {
            warn(reading.metric + " is unavailable: " + reading.reason);
        }
        std::string().swap(reading.reason);
    }
}

/// The wanted metrics, on one device.
struct Counters {
    Counters(const LaunchDevice& device, const std::vector<std::string>& names)
        : all(device.make_source(), names), multiplexer(all) {}

    MetricSet all;
    Multiplexer multiplexer;
};

class Application {
public:
    void profile(const LaunchDevice& device, const profiled_launch& launch) {
        LaunchRecord record = names_.empty() ? time_launch(device, launch) : count(device, launch);
        explain_gaps(record);
        journal_.add(launch, std::move(record));
    }

    void finish() {
        // A forked child holds its parent's launches, which are the parent's to write.
        if (::getpid() != process_) {
            return;
        }
        const auto profile = [&](std::FILE* file) { journal_.write_profile(file); };
        if (out_.empty() || !write_output(out_, OutputKind::profile, profile)) {
            profile(stdout);
        }
        if (!trace_.empty()) {
            write_output(trace_, OutputKind::trace,
                         [&](std::FILE* file) { journal_.write_trace(file); });
        }
    }

private:
    LaunchRecord count(const LaunchDevice& device, const profiled_launch& launch) {
        // Waiting would hang a launch that another thread makes inside this one's body.
        if (counting_.exchange(true)) {
            LaunchRecord record = time_launch(device, launch);
            for (const std::string& name : names_) {
                record.readings.push_back(
                    {name, std::nullopt, "another launch was being counted at the same time"});
            }
            return record;
        }
        const Raised raised(counting_);
        Counters& counters = counters_.try_emplace(&device, device, names_).first->second;
        // A body is any code, and nothing shows that a declaration names all that it changes.
        if (const auto put_back = replays_ ? shadow_for(device, counters.all, launch) : nullptr) {
            return count_launch(device, counters.all, launch, put_back);
        }
        return counters.multiplexer.count(device, launch);
    }

    int process_ = ::getpid();
    std::string out_ = output_path("CROSSTUNE_PROFILE_OUT");
    std::string trace_ = output_path("CROSSTUNE_PROFILE_TRACE");
    std::vector<std::string> names_ = wanted_metrics();
    bool replays_ = replay_is_allowed();
    /// Whoever sets it has `counters_` to itself.
    std::atomic<bool> counting_ = false;
    std::map<const LaunchDevice*, Counters> counters_;
    Journal journal_;
};

/// It is never destroyed, so that the program's own destructors can still launch.
std::atomic<Application*> running_application = nullptr;

/// This runs after the program's exit handlers.
__attribute__((destructor)) void finish() {
    if (Application* application = running_application) {
        application->finish();
    }
}

} // namespace

__attribute__((visibility("default"))) void
profile_launch(const profiled_launch* launch) __asm__(CROSSTUNE_PROFILER_ENTRY);

void profile_launch(const profiled_launch* launch) {
    static Application* const application = running_application = new Application;
    thread_local bool in_launch = false;
    const LaunchDevice* device = in_launch ? nullptr : device_if_any(*launch);
    if (device == nullptr) {
        launch->run(launch->work);
        return;
    }
    in_launch = true;
    const Raised raised(in_launch);
    application->profile(*device, *launch);
}

} // namespace crosstune::profiler
