// What agents and the server say to each other.
#pragma once

#include "schema/platform.hpp"
#include "schema/sweep.hpp"

namespace crosstune {

inline constexpr int protocol_version = 1;

struct Hello {
    int protocol = protocol_version;
    /// Random, and new with each process.
    std::string agent;
    std::string node;
    std::vector<Platform> platforms;
};

struct Welcome {
    /// Tells databases apart, so that a spool is only ever delivered to its own.
    std::string database;
    double lease_s = 0;
};

struct LeaseRequest {
    /// Identities of the platforms that are free.
    std::vector<std::string> platforms;
    /// If set, only work for this sweep.
    std::optional<std::int64_t> sweep;
};

/// What the database holds on one point of the space.
struct Known {
    Settings settings;
    Status status = Status::ok;
    double time_ns = 0;
    std::string message;
    std::optional<Limit> limit;
    /// It ran in the latest final round, or in a round since.
    bool settled = false;
};

enum class JobKind : std::uint8_t { tune, cross_apply };
inline std::vector<std::string> names_of_values(JobKind /*tag*/) { return {"tune", "cross_apply"}; }

struct Job {
    /// Names this attempt at the job.
    std::string lease;
    JobKind kind = JobKind::tune;
    std::string kernel;
    std::string bundle;
    Problem problem;
    /// An identity.
    std::string platform;
    SearchOptions search;
    std::vector<Known> known;
    std::optional<Settings> best;
    /// For cross-application: the round to run.
    std::vector<Settings> candidates;
};

struct Heartbeat {
    /// The leases to renew.
    std::vector<std::string> leases;
};

struct HeartbeatReply {
    /// Leases that were cancelled or have run out.
    std::vector<std::string> revoked;
};

/// Results on their way to the server. Storing one twice changes nothing.
struct Batch {
    std::string lease;
    std::int64_t number = 0;
    RunContext context;
    std::vector<Measurement> measurements;
    /// One interleaved round, whole.
    std::vector<Measurement> round;
    Progress progress;
    /// In a job's last batch: `done`, `failed`, or `queued` to hand it back.
    std::optional<JobState> end;
    std::optional<std::string> error;
};

} // namespace crosstune
