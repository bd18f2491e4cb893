// The gauges against files and a library that these tests make. The times here are made up.
#include "agent/jobs/executors/resampling.hpp"
#include "schema/metric_names.hpp"
#include "system/clock.hpp"
#include "tests/agent/shared_library.hpp"
#include "tests/schema/temporary_folder.hpp"

#include <doctest/doctest.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>

using namespace crosstune;
using testing::TemporaryFolder;

namespace {

/// Its samples are the number of the call that took them.
struct CountingExecutor : jobs::Executor {
    int calls = 0;
    int crowded_calls = 0;
    Seconds call_time{};
    Seconds in_calls{};
    Clock::time_point start = Clock::now();

    [[nodiscard]] std::size_t batch_size() const override { return 1; }
    void compile(const std::vector<Settings>& /*batch*/) override {}
    Measurement verify(const Settings& /*settings*/) override { return {}; }
    Measurement sample(const Settings& /*settings*/, int count) override {
        in_calls += call_time;
        Measurement result{.samples_ns = std::vector<double>(count, ++calls)};
        if (calls <= crowded_calls) {
            result.metrics[monitor::crowded_metric] = 1;
        }
        return result;
    }
    void rest() override {}
    /// All real time is put down to waiting, so a call costs exactly `call_time`.
    [[nodiscard]] Seconds waited() const override { return Clock::now() - start - in_calls; }
    [[nodiscard]] std::int64_t compiled() const override { return 0; }
    [[nodiscard]] RunContext context() const override { return {}; }
};

struct Watched {
    explicit Watched(monitor::Gauge gauge = [] { return monitor::Disturbance::none; }) {
        auto counting = std::make_unique<CountingExecutor>();
        inner = counting.get();
        executor = jobs::with_resampling(std::move(counting), std::move(gauge), {});
    }
    /// Earns the right to retakes, by one long and quiet call.
    void earn() const {
        inner->call_time = Seconds(1000);
        executor->sample({}, 1);
        inner->call_time = {};
        inner->calls = 0;
    }

    CountingExecutor* inner;
    std::unique_ptr<jobs::Executor> executor;
};

} // namespace

TEST_CASE("disturbed samples are taken again twice at most, and then marked") {
    const Watched watched;
    watched.earn();
    watched.inner->crowded_calls = 1;
    const Measurement mended = watched.executor->sample({}, 2);
    CHECK(mended.samples_ns == std::vector<double>{2, 2});
    CHECK(mended.metrics == Metrics{{retaken_metric, 2}});
    watched.inner->crowded_calls = 100;
    CHECK(watched.executor->sample({}, 2).metrics ==
          Metrics{{busy_metric, 2}, {retaken_metric, 4}});
}

TEST_CASE("calls that bypass the resampling are not taken again") {
    const Watched watched;
    watched.earn();
    watched.inner->crowded_calls = 100;
    jobs::without_resampling(*watched.executor).sample({}, 1);
    CHECK(watched.inner->calls == 1);
    CHECK(&jobs::without_resampling(*watched.inner) == watched.inner);
}

TEST_CASE("on a device that stays busy, retakes add a tenth to the time") {
    const Watched watched;
    watched.inner->crowded_calls = INT32_MAX;
    watched.inner->call_time = Seconds(1000);
    for (int i = 0; i < 205; ++i) {
        CHECK(disturbed_samples_of(watched.executor->sample({}, 1)) == 1);
    }
    CHECK(watched.inner->calls == 225);
}

TEST_CASE("a gauge's finding stands until it is read again") {
    monitor::Disturbance state = monitor::Disturbance::none;
    const Watched watched([&state] { return state; });
    watched.earn();
    state = monitor::Disturbance::throttled;
    sleep_for(Seconds(0.11), {});
    CHECK(watched.executor->sample({}, 1).metrics ==
          Metrics{{throttled_metric, 1}, {retaken_metric, 2}});
    state = monitor::Disturbance::none;
    CHECK(disturbed_samples_of(watched.executor->sample({}, 1)) == 0);
}

TEST_CASE("steal and throttling count on the platform's own cores and control groups") {
    const char* heat = "sys/devices/system/cpu/cpu1/thermal_throttle/core_throttle_count";
    const char* quota = "sys/fs/cgroup/job/cpu.stat";
    const TemporaryFolder root({{"proc/self/cgroup", "0::/job/step\n"},
                                {heat, "7\n"},
                                {quota, "nr_periods 5\nnr_throttled 1\n"}});
    const monitor::Gauge gauge = monitor::core_gauge({1}, root.path());
    const auto after = [&](const char* file, const char* text) {
        write_file(root.path() / file, text);
        return gauge();
    };
    after("proc/stat", "cpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\n");
    CHECK(after("proc/stat", "cpu0 50 0 0 0 0 0 0 50\ncpu1 95 0 0 0 0 0 0 5\n") ==
          monitor::Disturbance::none);
    CHECK(after("proc/stat", "cpu0 50 0 0 0 0 0 0 50\ncpu1 165 0 0 0 0 0 0 35\n") ==
          monitor::Disturbance::busy);
    CHECK(after(quota, "nr_periods 9\nnr_throttled 1\n") == monitor::Disturbance::none);
    CHECK(after(quota, "nr_periods 9\nnr_throttled 2\n") == monitor::Disturbance::throttled);
    CHECK(after(heat, "8\n") == monitor::Disturbance::throttled);
    CHECK(gauge() == monitor::Disturbance::none);
}

TEST_CASE("a program's own use of its cores is no disturbance") {
    const Finished program{.took = Seconds(1), .cpu_time = Seconds(1)};
    CHECK_FALSE(monitor::was_crowded(program, Seconds(1.1), 2));
    CHECK(monitor::was_crowded(program, Seconds(1.9), 2));
}

TEST_CASE("NVML tells of slowdowns and of others' processes, but the power cap is neither") {
    // The card's state is its UUID: the reasons in hexadecimal, then up to two process ids.
    const TemporaryFolder folder(Files{{"nvml.c", R"(
        #include <stdio.h>
        #include <string.h>
        typedef struct { unsigned pid; unsigned long long bytes; unsigned gpu, compute; } Process;
        int nvmlInit_v2(void) { return 0; }
        int nvmlShutdown(void) { return 0; }
        const char* nvmlErrorString(int code) { return "no"; }
        int nvmlDeviceGetHandleByUUID(const char* uuid, const char** card) {
            return *card = uuid, 0;
        }
        int nvmlDeviceGetCurrentClocksThrottleReasons(const char* card, unsigned long long* bits) {
            return sscanf(card, "%llx", bits) == 1 ? 0 : 3;
        }
        int nvmlDeviceGetComputeRunningProcesses_v3(const char* card, unsigned* n, Process* list) {
            return *n = sscanf(card, "%*s %u %u;", &list[0].pid, &list[1].pid), 0;
        })"}});
    const std::string library = folder.path() / "nvml.so";
    CHECK(monitor::nvidia_gauge(library, "40;", true)() == monitor::Disturbance::none);
    build_shared_library(folder.path() / "nvml.c", library);
    const auto state = [&](const std::string& card, bool has_worker = true) {
        return monitor::nvidia_gauge(library, card + " ;", has_worker)();
    };
    std::array<char, 16> name{};
    ::prctl(PR_GET_NAME, name.data());
    ::prctl(PR_SET_NAME, "crosstune");
    const std::string worker = " " + std::to_string(::getpid());
    CHECK(state("5" + worker) == monitor::Disturbance::none);
    for (const char* reason : {"8", "20", "40", "80"}) {
        CHECK(state(reason + worker) == monitor::Disturbance::throttled);
    }
    CHECK(state("unsupported" + worker + " 999999999") == monitor::Disturbance::busy);
    CHECK(state("0 999999999") == monitor::Disturbance::none);
    CHECK(state("0 999999999", false) == monitor::Disturbance::busy);
    CHECK(state("0", false) == monitor::Disturbance::none);
    ::prctl(PR_SET_NAME, name.data());
}
