// Pending work, as it is carried to a node that has no route to the server.
#pragma once

#include "schema/protocol/job.hpp"

namespace crosstune::inline schema {

inline constexpr int job_file_format = 1;

/// Measurements that were made together.
struct CarriedRun {
    RunContext context;
    /// If they are one round: the kind of job that ran it.
    std::optional<JobKind> round;
    std::optional<Settings> winner;
    std::vector<Measurement> measurements;
};

struct CarriedSeries {
    /// The hash of the latest bundle of its kernel version.
    std::string bundle;
    Problem problem;
    Platform platform;
    /// Oldest first.
    std::vector<CarriedRun> runs;
};

struct CarriedJob {
    JobKind kind = JobKind::tune;
    /// The sweep that a tuning job belongs to.
    std::int64_t sweep = 0;
    std::string bundle;
    std::string version;
    Problem problem;
    /// An identity; empty if the job is for a kind of node whose platforms are not known yet.
    std::string platform;
    /// That kind's label, and the sweep's choice among its platforms.
    std::string label;
    std::vector<std::string> wanted;
    SearchOptions search;
    /// What a cross-application runs beside the other platforms' bests.
    std::vector<Settings> requested;
};

/// `decode` refuses other JSON, and a newer format.
struct JobFile {
    int crosstune_jobs = job_file_format;
    /// The identity of the database that the jobs are pending in.
    std::string origin;
    std::vector<CarriedJob> jobs;
    /// By hash.
    std::map<std::string, Bundle> bundles;
    /// All that is measured of the jobs' kernel versions and problems, on any platform.
    std::vector<CarriedSeries> known;
};

/// What became of a job file's jobs on a node.
struct TakenJobs {
    std::vector<std::int64_t> sweeps;
    /// How many are for platforms that the node does not have.
    std::int64_t left = 0;
};

} // namespace crosstune::inline schema
