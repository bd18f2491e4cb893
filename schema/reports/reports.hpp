// The answers to queries, as the routes and `--json` give them.
#pragma once

#include "schema/platform.hpp"
#include "schema/sweep.hpp"

namespace crosstune::inline schema {

/// `runner_up` was measured for this very platform and problem, whose best cannot be used.
enum class Match : std::uint8_t {
    exact,
    runner_up,
    nearest_problem,
    similar_platform,
    portable,
    by_default
};
inline std::vector<std::string> names_of_values(Match /*tag*/) {
    return {"exact", "runner_up", "nearest_problem", "similar_platform", "portable", "default"};
}

/// A best is measured again when the software under it changes.
struct Recheck {
    std::string kernel;
    std::string version;
    Problem problem;
    std::string platform;
    /// Such as `driver: 550.54 to 560.35`.
    std::vector<std::string> changes;
    std::string noticed_at;
    /// Nothing while the best is stale.
    std::optional<std::string> checked_at;
    std::optional<double> earlier_time_ns;
    std::optional<double> time_ns;
    /// The later time over the earlier, if it is clearly longer.
    std::optional<double> slowdown;
};

struct BestReport {
    std::string kernel;
    std::string version;
    std::string platform;
    Problem problem;
    Match match = Match::by_default;
    Settings settings;
    std::optional<double> time_ns;
    std::optional<Interval> time_interval_ns;
    std::optional<double> default_time_ns;
    std::optional<double> gain;
    std::optional<Interval> gain_interval;
    std::vector<Settings> near_ties;
    std::string verified_by;
    std::optional<std::string> measured_at;
    std::optional<ConversionCost> conversion;
    /// A compiler, driver or library has changed since it was measured.
    bool stale = false;
    std::optional<Recheck> recheck;
    /// How many of its samples were taken while the device was busy or throttled.
    std::int64_t disturbed_samples = 0;
    /// Files of the node that it was built from, each with a hash of what it held.
    std::map<std::string, std::string> node_files;
    std::optional<ApplicationReport> application;
    /// The fastest first. Empty unless energy was measured.
    std::vector<FrontPoint> front;
};

enum class CellStatus : std::uint8_t { measured, failed, missing };
inline std::vector<std::string> names_of_values(CellStatus /*tag*/) {
    return {"measured", "failed", "missing"};
}

/// What one region adds to an application's time after a move.
struct RegionLoss {
    std::string kernel;
    Problem problem;
    /// The region's own; nothing if it has not been measured.
    std::optional<double> efficiency;
    /// As a share of the application's best time.
    double added_time = 0;
};

struct Cell {
    std::string source;
    std::string destination;
    CellStatus status = CellStatus::missing;
    std::optional<double> efficiency;
    std::optional<double> raw_efficiency;
    /// Of `raw_efficiency`.
    std::optional<Interval> interval;
    /// Lowest and highest efficiency over the source's best and its near-ties.
    std::optional<Interval> near_tie_range;
    /// The source's best, as it runs on the destination.
    Settings settings;
    std::vector<std::string> dropped;
    std::vector<std::string> defaulted;
    /// Parameters whose value was replaced by one that gives the same launch there.
    std::vector<std::string> equivalent;
    std::optional<std::string> reason;
    /// The share of each platform's space that was measured.
    std::optional<double> source_searched;
    std::optional<double> destination_searched;
    /// How many kernels the cell is the mean of.
    std::int64_t kernels = 1;
    /// For an application: the regions whose launches differ, the largest loss first.
    std::vector<RegionLoss> regions;

    /// It was measured, and its interval includes 1 or lies above.
    bool no_loss_found = false;

    [[nodiscard]] bool is_noisy() const {
        return interval && interval->high - interval->low >= 0.1;
    }
};

struct KernelScore {
    std::optional<double> score;
    std::int64_t scored_cells = 0;
    std::int64_t cells = 0;
};

struct MatrixReport {
    std::string kernel;
    std::string version;
    Problem problem;
    std::vector<std::string> platforms;
    /// Platforms where the kernel was tried and has no best.
    std::vector<std::string> without_best;
    std::map<std::string, Settings> bests;
    std::map<std::string, double> best_time_ns;
    /// Every ordered pair of different platforms.
    std::vector<Cell> cells;
    std::map<std::string, std::optional<double>> by_destination;
    std::map<std::string, std::optional<double>> by_source;
    std::optional<double> score;
    /// How many of `cells` the score covers.
    std::int64_t scored_cells = 0;
    /// In a matrix over several kernels.
    std::map<std::string, KernelScore> by_kernel;
};

struct KernelEntry {
    std::string name;
    std::string application;
    /// The version most recently submitted.
    std::string version;
    std::string language;
    std::string submitted_at;
    std::vector<std::string> versions;
    /// What a question with no problem is about.
    Problem problem;
    std::vector<Problem> problems;
    /// Of each of the other versions.
    std::map<std::string, std::vector<Problem>> earlier_problems;
    std::int64_t measurements = 0;
    /// Of the version's kernel.json; empty if it was submitted with several.
    std::string manifest_sha256;
};

struct KernelsReport {
    std::vector<KernelEntry> kernels;
    std::vector<std::string> suite;
};

struct PlatformEntry : Platform {
    std::int64_t agents = 0;
};

struct PlatformsReport {
    std::vector<PlatformEntry> platforms;
};

struct AgentEntry {
    std::string node;
    std::vector<std::string> platforms;
    std::string seen_at;
    std::string label;
};

struct SweepsReport {
    std::vector<SweepReport> sweeps;
};

struct StatusReport {
    std::vector<AgentEntry> agents;
    /// Every open sweep and the latest others, newest first.
    std::vector<SweepReport> sweeps;
    std::int64_t measurements = 0;
    /// Those still to run, and those that found a slowdown; the latest first.
    std::vector<Recheck> rechecks;
};

/// An RFC 9457 problem document.
struct ErrorReport {
    std::string type = "about:blank";
    std::string title;
    int status = 0;
    std::string detail;
};

} // namespace crosstune::inline schema
