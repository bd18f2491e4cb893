#include "agent/backends/description.hpp"
#include "agent/backends/discovery.hpp"
#include "agent/platform/locks/core_lock.hpp"
#include "tests/schema/refusal.hpp"
#include "tests/schema/temporary_folder.hpp"

using namespace crosstune;
using testing::TemporaryFolder;

namespace {

/// Tries once: a request to stop ends the wait at the first core that is taken.
bool can_take(platform::CoreLock& lock, Hold hold) {
    std::stop_source at_once;
    at_once.request_stop();
    try {
        lock.acquire(hold, at_once.get_token());
    } catch (const Interrupted&) {
        return false;
    }
    return true;
}

} // namespace

TEST_CASE("the tightest control group on the way to the root sets the limits") {
    const TemporaryFolder root({{"job/cpu.max", "250000 100000\n"},
                                {"job/memory.max", "max\n"},
                                {"job/step/cpu.max", "max 100000\n"},
                                {"job/step/memory.max", "4096\n"},
                                {"cpu,cpuacct/old/cpu.cfs_quota_us", "150000"},
                                {"cpu,cpuacct/old/cpu.cfs_period_us", "100000"},
                                {"cpu,cpuacct/cpu.cfs_quota_us", "-1"},
                                {"cpu,cpuacct/cpu.cfs_period_us", "100000"},
                                {"memory/memory.limit_in_bytes", "8192"}});
    const platform::ControlGroupLimits unified =
        platform::control_group_limits("0::/job/step\n", root.path());
    CHECK(unified.cores == 2.5);
    CHECK(unified.memory_bytes == 4096);
    const platform::ControlGroupLimits old =
        platform::control_group_limits("3:cpu,cpuacct:/old\n4:memory:/unseen\n", root.path());
    CHECK(old.cores == 1.5);
    CHECK(old.memory_bytes == 8192);
    CHECK_FALSE(platform::control_group_limits("0::/\n", root.path()).cores);
}

TEST_CASE("core lists") {
    CHECK(parse_cores("8, 0-2,1") == std::vector{0, 1, 2, 8});
    for (const char* wrong : {"", "a", "3-1", "-1", "1-2-3", "0-99999"}) {
        CHECK_REFUSED(parse_cores(wrong), "0-3,8");
    }
}

TEST_CASE("processors get short names") {
    CHECK(backends::short_processor_name("AMD EPYC 7763 64-Core Processor") == "epyc-7763");
    CHECK(backends::short_processor_name("Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz") ==
          "xeon-gold-6148");
    CHECK(backends::short_processor_name("") == "cpu");
}

TEST_CASE("a configured platform that cannot work is refused by its place") {
    const auto find = [](const platform::PlatformConfig& platform) {
        return backends::discover(platform::inspect_node(),
                                  {.discover = false, .platforms = {platform}, .origin = "a.json"})
            .platforms;
    };
    CHECK_REFUSED(find({.compiler = "no-such-compiler"}), "a.json: platforms[0]: cannot find");
    CHECK_REFUSED(find({.flags = {"-fno-such-flag"}}), "-fno-such-flag");
    CHECK_REFUSED(find({.cores = "8191"}), "not all granted");
    CHECK(identity_of(find({}).at(0).platform) !=
          identity_of(find({.flags = {"-O1"}}).at(0).platform));
}

TEST_CASE("compiles share cores, and timing holds them alone") {
    const TemporaryFolder folder;
    platform::CoreLock first(folder.path() / "lock", {0, 1});
    platform::CoreLock overlapping(folder.path() / "lock", {1, 2});
    platform::CoreLock apart(folder.path() / "lock", {3});
    REQUIRE(can_take(first, Hold::shared));
    CHECK(can_take(overlapping, Hold::shared));
    CHECK_FALSE(can_take(overlapping, Hold::alone));
    REQUIRE(can_take(first, Hold::alone));
    CHECK_FALSE(can_take(overlapping, Hold::shared));
    CHECK(can_take(apart, Hold::alone));
    first.release();
    CHECK(can_take(overlapping, Hold::alone));
}

TEST_CASE("a command's output, status and time limit") {
    const auto shell = [](const char* script, double limit_s) {
        return run_command({.arguments = {"/bin/sh", "-c", script}}, Seconds(limit_s));
    };
    const Finished failed = shell("echo out; echo error >&2; exit 3", 60);
    CHECK(failed.output == "out\nerror\n");
    CHECK(failed.exit.value_or(Exit{}).code == 3);
    const Finished flood = shell("yes", 0.3);
    CHECK_FALSE(flood.exit);
    CHECK(flood.output.size() < 400'000);
    CHECK_FALSE(run_command({.arguments = {"/no/such/program"}}, Seconds(60)).succeeded());
}
