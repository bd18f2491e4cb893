// A request to tune, and the report of how it stands.
#pragma once

#include "schema/bundle.hpp"
#include "schema/measurement.hpp"
#include "schema/reports/application.hpp"

namespace crosstune::inline schema {

struct Budget {
    std::optional<std::int64_t> evaluations;
    std::optional<double> seconds;
};

/// `200` evaluations, or a time: `500ms`, `30s`, `5m`, `2h`. Throws InputError.
Budget parse_budget(std::string_view text);

/// One size of a problem from `low` to `high`, for which a few settings are to serve.
struct SizeRange {
    std::string size;
    std::int64_t low = 0;
    std::int64_t high = 0;
    /// The problem's other sizes.
    Problem others;
    /// What those settings may lose against each size's own best.
    double loss = 0.05;

    [[nodiscard]] bool holds(const Problem& problem) const;
};

/// `5%` or `0.05`. Throws InputError.
double parse_share(std::string_view text);

struct SearchOptions {
    std::string strategy = "auto";
    Budget budget;
    std::int64_t seed = 1;
    bool retry_failed = false;
    /// Parameters held at one value.
    Settings only;
    /// Stop after so many evaluations in a row without progress.
    std::optional<std::int64_t> patience;
    /// Learn nothing from other platforms, problems and versions.
    bool cold = false;
    /// `NAME@HASH` of a version whose best is then timed beside this one's.
    std::string against;
    /// Set if the sweep's problems are samples of it.
    std::optional<SizeRange> range;
};

struct SweepRequest {
    /// A name from the suite or the database; unused if there is a bundle.
    std::string kernel;
    std::optional<Bundle> bundle;
    /// Sizes left out take the kernel's defaults.
    std::vector<Problem> problems;
    std::vector<std::string> platforms;
    std::string strategy = "auto";
    std::optional<Value> budget;
    std::int64_t seed = 1;
    bool retry_failed = false;
    Settings only;
    std::optional<std::int64_t> patience;
    bool cold = false;
    /// Agents' labels. The sweep runs on the platforms of the first agent that comes with each,
    /// and `platforms` only chooses among those.
    std::vector<std::string> node_kinds;
    std::string against;
    std::optional<SizeRange> range;
    /// The kernel's name goes on meaning the version that it meant.
    bool keeps_latest = false;
};

struct Failure {
    Settings settings;
    Status status = Status::crash;
    std::string message;
};

/// A number of settings, which no integer type need hold. JSON has it as an integer where that is
/// exact.
struct SettingsCount {
    double value = 0;

    [[nodiscard]] bool is_exact() const { return value < 0x1p53; }
};

/// `40`, or `about 1e+30`.
std::string to_text(SettingsCount count);

/// Two versions on one platform, each with its own best, timed in turns.
struct VersionComparison {
    Settings old_settings;
    Settings new_settings;
    /// One for each pair of new processes.
    std::vector<double> old_samples_ns;
    std::vector<double> new_samples_ns;
    double old_time_ns = 0;
    double new_time_ns = 0;
    /// The new time over the old.
    double ratio = 1;
    Interval interval;
};

/// An agent's account of one job so far.
struct Progress {
    std::string phase;
    /// Distinct settings that the job means to visit, at most.
    SettingsCount planned;
    /// Distinct settings in the space on this platform.
    SettingsCount space;
    std::map<std::string, std::int64_t> counts;
    std::int64_t reused = 0;
    std::int64_t compiled = 0;
    /// The lowest time that was measured in the search, of the settings that are still correct.
    std::optional<double> fastest_ns;
    std::optional<double> seconds_left;
    /// The first few of each status.
    std::vector<Failure> failures;
    /// The other series that the search started from.
    std::vector<std::string> learned_from;
    /// It ended before its budget did, for want of progress.
    bool stalled = false;
    std::vector<std::string> warnings;
    std::optional<ApplicationReport> application;
    std::optional<VersionComparison> comparison;
};

enum class JobState : std::uint8_t { queued, leased, done, failed, cancelled };
inline std::vector<std::string> names_of_values(JobState /*tag*/) {
    return {"queued", "leased", "done", "failed", "cancelled"};
}

/// What a best's layouts cost a program whose arrays are row-major.
struct ConversionCost {
    /// Of converting the inputs, and the outputs back. It is no part of a kernel's time.
    double time_ns = 0;
    /// Of one call of the fastest variant that converts nothing, if one was measured.
    std::optional<double> row_major_time_ns;
    std::optional<std::int64_t> pays_after_calls;
    std::optional<Settings> row_major_settings;
};

/// Settings that no others beat in both time and energy.
struct FrontPoint {
    Settings settings;
    double time_ns = 0;
    double energy_j = 0;
};

/// The best of the version that was submitted before, as it was measured then.
struct EarlierBest {
    std::string version;
    double time_ns = 0;
};

/// The settings that serve a range of sizes on one platform.
struct RangeReport {
    struct Step {
        /// It holds from this size up to the next step's.
        std::int64_t from = 0;
        Settings settings;
    };

    std::string platform;
    SizeRange range;
    std::vector<Step> steps;
    /// The sizes that were measured, and the most that the steps lose at any of them.
    std::vector<std::int64_t> sizes;
    double worst_loss = 0;
};

/// One platform and problem of a sweep.
struct SweepResult : Progress {
    std::string platform;
    Problem problem;
    JobState state = JobState::queued;
    std::optional<std::string> error;
    std::optional<Settings> settings;
    std::optional<double> time_ns;
    std::optional<double> default_time_ns;
    /// How many times better than the default the best is, by the objective.
    std::optional<double> gain;
    std::optional<Interval> gain_interval;
    std::optional<double> bytes_per_second;
    std::optional<double> flops_per_second;
    std::string objective = "time";
    /// Of the best, unless the objective is time. Energy is in joules a call.
    std::optional<double> objective_value;
    std::optional<ConversionCost> conversion;
    /// Of a budget that is a time.
    std::optional<double> seconds_spent;
    /// Those of `settings` that differ from the default's; nothing if the default is not known.
    std::optional<Settings> changed;
    std::optional<EarlierBest> earlier;
    /// The fastest first. Empty unless energy was measured.
    std::vector<FrontPoint> front;
};

/// Nodes that a sweep was started for without knowing their platforms.
struct NodeKind {
    /// What their agents give as their label.
    std::string label;
    /// Whether one has come.
    bool arrived = false;
    std::vector<std::string> platforms;
    /// Whether an agent of theirs would find work.
    bool pending = false;
    /// The latest word from whoever starts their agents.
    std::string note;
    std::optional<std::string> noted_at;
    /// Why no more agents will come.
    std::optional<std::string> error;
};

/// `waiting`: a platform that is still to be tuned has no agent, and nothing else is running.
enum class SweepState : std::uint8_t { running, waiting, done, failed, cancelled };
inline std::vector<std::string> names_of_values(SweepState /*tag*/) {
    return {"running", "waiting", "done", "failed", "cancelled"};
}

struct SweepReport {
    std::int64_t id = 0;
    std::string kernel;
    std::string version;
    std::string verified_by;
    SweepState state = SweepState::running;
    std::string submitted_at;
    /// The name of a token, or the login of a user who wrote to the file.
    std::string submitted_by;
    std::vector<SweepResult> results;
    /// Platforms with cross-application still to do.
    std::vector<std::string> cross_applying;
    /// Platforms that have work queued and no agent.
    std::vector<std::string> unserved;
    std::vector<std::string> warnings;
    std::vector<NodeKind> node_kinds;
    /// The command line adds these, and the results of its further sweeps, for a range of sizes.
    std::vector<RangeReport> ranges;
};

struct CompareResult : VersionComparison {
    std::string platform;
    Problem problem;
    /// `slower`, `faster` or `no change found`.
    std::string verdict;
    /// It is slower by more than the limit that was given.
    bool fails = false;
};

struct CompareReport {
    std::string old_kernel;
    std::string new_kernel;
    std::vector<CompareResult> results;
    /// For each platform where the two could not be compared.
    std::vector<std::string> errors;
};

} // namespace crosstune::inline schema
