// Builds an application, and runs it with the preloaded library or without.
#pragma once

#include "agent/build/cache.hpp"
#include "agent/jobs/application/working_copy.hpp"
#include "agent/jobs/executors/executors.hpp"
#include "agent/platform/locks/platform_locks.hpp"
#include "tuner/regions/run_record.hpp"

namespace crosstune::jobs {

struct RunRequest {
    std::vector<ProcessPlan> plans;
    /// With no plans and without this, the library is loaded only if the application needs it.
    bool records = false;
    /// Kokkos is to tell what it leaves open, at the price of not running quite as it would.
    bool asks_kokkos = false;
    Seconds limit{};
};

struct ApplicationRun {
    /// Nothing if it ran past its limit.
    std::optional<Exit> exit;
    Seconds took{};
    /// As `ExpectedOutput` takes it.
    Files output;
    regions::RunRecord record;
};

class ApplicationRunner {
public:
    /// Throws Error if it does not build.
    explicit ApplicationRunner(const Assignment& job);

    /// Throws Interrupted.
    ApplicationRun run(const RunRequest& request);

    /// Equal if the runs are of the same line, environment and input.
    [[nodiscard]] const std::string& conditions() const { return conditions_; }
    [[nodiscard]] const Command& command() const { return command_; }
    [[nodiscard]] Seconds waited() const { return locks_.waited(); }

private:
    const Assignment& job_;
    platform::PlatformLocks locks_;
    build::CacheClaim claim_;
    std::filesystem::path library_;
    std::optional<WorkingCopy> copy_;
    Command command_;
    std::string conditions_;
    /// The library makes the offload runtime's temporary file.
    bool offloads_ = false;
};

/// Moves the command into the copy, and keeps what else it writes under `scratch`.
Command confined(Command command, WorkingCopy& copy, const std::filesystem::path& scratch);

} // namespace crosstune::jobs
