// What agents and the server say to each other.
#pragma once

#include "schema/platform.hpp"
#include "schema/sweep.hpp"

namespace crosstune::inline schema {

inline constexpr int protocol_version = 2;

/// The one field of `Hello` and `Welcome` that no protocol may change.
struct Greeting {
    int protocol = protocol_version;
};

struct Hello {
    int protocol = protocol_version;
    /// Random, and new with each process.
    std::string agent;
    std::string node;
    std::vector<Platform> platforms;
    /// Free text, by which whoever started the agent finds it again.
    std::string label;
    /// The only kernels that it runs; empty for all.
    std::vector<std::string> kernels;
    /// The compiler, driver and libraries of each of `platforms`, keyed as in a batch's context.
    /// It may be left empty.
    std::vector<RunContext> software;
};

struct Welcome {
    /// Tells databases apart, so that a spool is only ever delivered to its own.
    std::string database;
    double lease_s = 0;
    int protocol = protocol_version;
    /// Paths of the libraries that bests on the agent's platforms were linked with.
    std::vector<std::string> libraries;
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
    /// With the drift of the device taken out, so that it compares with the others.
    double time_ns = 0;
    std::string message;
    std::optional<Limit> limit;
    /// It ran in the latest final round, or in a round since.
    bool settled = false;
    std::optional<double> power_w;
    /// `time_ns` as it was measured.
    double measured_ns = 0;
};

/// What another platform, problem or version of the kernel has measured.
struct History {
    struct Row {
        /// One for each of `parameters`.
        std::vector<Value> values;
        /// 0 if it failed.
        double time_ns = 0;
        std::optional<double> power_w;
    };

    std::string name;
    std::vector<std::string> parameters;
    std::vector<Row> rows;
};

/// One agent's part of a search that several share. The space is dealt out anew for each wave.
struct Share {
    std::int64_t wave = 0;
    std::int64_t index = 0;
    std::int64_t of = 1;
    /// Its evaluations include the points of its part that are already known.
    Budget budget;
};

/// What the database holds on a region of an application, for one problem and platform.
struct KnownRegion {
    std::string kernel;
    /// Empty if it is of another platform.
    std::string code;
    Problem problem;
    /// The run that it was measured in, as `verification_key` has it.
    std::string conditions;
    std::vector<Known> known;
    std::optional<Settings> best;
    /// Other platforms' bests that have not met this one's.
    std::vector<Settings> candidates;
};

/// What a job has measured of a region.
struct RegionResults {
    /// Its place in the report's list.
    std::size_t position = 0;
    std::string code;
    /// If not, its problem is the application's.
    bool has_own_problem = false;
    std::vector<std::string> parameters;
    std::string conditions;
    std::int64_t space = 0;
    std::vector<Measurement> measurements;
    std::vector<Measurement> round;
};

enum class JobKind : std::uint8_t { tune, cross_apply, profile };
inline std::vector<std::string> names_of_values(JobKind /*tag*/) {
    return {"tune", "cross_apply", "profile"};
}

/// The version that a sweep is `against`, and its best on the job's platform.
struct Rival {
    std::string bundle;
    Settings settings;
};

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
    /// In the order in which they were first measured.
    std::vector<Known> known;
    std::optional<Settings> best;
    /// For cross-application: the round to run. For a profile: the variants.
    std::vector<Settings> candidates;
    std::vector<History> histories;
    /// The objective of the latest final round, as its context has it; empty for time.
    std::string judged_by;

    /// If set, the job searches this part only, and has no final round.
    std::optional<Share> share;
    /// How many agents are free to share the search, this one included.
    std::int64_t agents = 1;
    /// The waves of shares that have run, and how much of a time budget they took.
    std::int64_t waves = 0;
    double spent_s = 0;

    /// What a profile counts.
    std::vector<std::string> metrics;
    /// What `known` and `best` rest on; see schema/dependencies.hpp.
    RunContext dependencies;
    /// `best` is to be checked again, as a new one would be.
    bool is_stale = false;
    /// For an application: its regions, the latest first, and what `best` was found with.
    std::vector<KnownRegion> regions;
    std::optional<ApplicationReport> application;
    std::optional<Rival> rival;
    /// How long results gather before they are sent. It grows with the server's fleet.
    double batch_s = 1;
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
    /// With `queued`: the job is to come back once these have run.
    std::vector<Share> shares;
    /// How much of a time budget the job has taken so far, over all its leases.
    double spent_s = 0;
    /// The entry of `round` that wins unless another clearly beats it. With none, the best does.
    std::optional<Settings> incumbent;
    /// The round's winner and the default, timed again in new processes. Here the default wins a
    /// tie.
    std::vector<Measurement> confirmation;
    /// Of those in `progress.application`.
    std::vector<RegionResults> regions;
};

} // namespace crosstune::inline schema
