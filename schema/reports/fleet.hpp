// Who is connected, what is waiting, and whether anything has changed.
#pragma once

#include "schema/protocol/job.hpp"

namespace crosstune::inline schema {

struct LiveAgent {
    std::string node;
    std::vector<std::string> platforms;
    std::string seen_at;
    /// The ids of the jobs that it holds.
    std::vector<std::int64_t> jobs;
    std::string label;
    /// The only kernels that it runs; empty for all.
    std::vector<std::string> kernels;
};

struct AgentsReport {
    std::vector<LiveAgent> agents;
};

struct OpenJob {
    std::int64_t id = 0;
    JobKind kind = JobKind::tune;
    /// `queued` or `leased`.
    JobState state = JobState::queued;
    std::string kernel;
    std::string version;
    Problem problem;
    std::string platform;
    /// The sweeps that wait for it.
    std::vector<std::int64_t> sweeps;
    /// Where it runs.
    std::optional<std::string> node;
    /// Whether a connected agent offers its platform.
    bool served = false;
};

struct QueueReport {
    /// How many jobs are open. `jobs` lists at most 500: those leased, then the oldest.
    std::int64_t total = 0;
    std::vector<OpenJob> jobs;
};

struct HealthReport {
    /// `ok` or `disk_full`.
    std::string status;
};

/// Each text changes when what it stands for does, and means nothing else.
struct Revision {
    /// Kernels, platforms and measurements.
    std::string results;
    /// Agents, jobs and their progress.
    std::string work;
    /// This server takes no writes.
    bool read_only = false;
};

} // namespace crosstune::inline schema
