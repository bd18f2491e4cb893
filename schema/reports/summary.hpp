// A kernel's measurements: in pages, and condensed to what a chart needs.
#pragma once

#include "schema/measurement.hpp"

namespace crosstune::inline schema {

/// What a parameter may be: one of the values, if any are given, and within the bounds. 16 and 16.0
/// are alike here, as they are to JavaScript. Nothing stands for settings that lack the parameter.
struct ParameterLimit {
    std::vector<std::optional<Value>> values;
    std::optional<double> low;
    std::optional<double> high;
};

using ParameterLimits = std::map<std::string, ParameterLimit>;

struct MeasurementEntry {
    std::int64_t id = 0;
    std::string platform;
    Settings settings;
    Status status = Status::ok;
    std::optional<double> time_ns;
    std::vector<double> samples_ns;
    std::string message;
    Metrics metrics;
    /// Measurements with the same number were interleaved.
    std::optional<std::int64_t> round;
    RunContext context;
    std::optional<std::string> measured_at;
    /// What it rests on has changed since, and no answer reads it.
    bool outdated = false;
};

struct MeasurementPage {
    /// How many pass the filters, on all pages.
    std::int64_t total = 0;
    /// The `after` of the next page, if there is one.
    std::optional<std::int64_t> next;
    std::vector<MeasurementEntry> measurements;
};

struct BestSummary {
    Settings settings;
    std::optional<double> time_ns;
    std::optional<double> default_time_ns;
    std::optional<double> gain;
    std::optional<Interval> gain_interval;
    Metrics metrics;
    Metrics default_metrics;
    /// As in BestReport.
    bool stale = false;
    /// Many of its samples were taken while the device was busy or throttled.
    bool doubtful = false;
    /// The platform's best is outside the limits, and this is the fastest point within them.
    bool limited = false;
};

/// The search found a faster point.
struct Improvement {
    /// From 1, counting distinct settings.
    std::int64_t evaluation = 0;
    double time_ns = 0;
};

struct SampledPoint {
    /// In the order of the report's `parameters`.
    std::vector<std::optional<Value>> values;
    Status status = Status::ok;
    std::optional<double> time_ns;
};

/// Points that failed with the same status and message.
struct FailureGroup {
    Status status = Status::crash;
    std::string message;
    std::int64_t points = 0;
    /// The first of them.
    Settings settings;
};

struct PlatformSummary {
    std::string platform;
    /// Distinct settings measured: within the limits, and in all.
    std::int64_t points = 0;
    std::int64_t all_points = 0;
    /// How many the space has, if that is known.
    std::optional<std::int64_t> space;
    /// The parameters that were measured with several values here.
    std::vector<std::string> varied;
    std::map<std::string, std::int64_t> counts;
    std::optional<BestSummary> best;
    /// Correct points by their share of the fastest one's speed, in equal bins from 0 to 1.
    std::vector<std::int64_t> histogram;
    std::optional<double> median_time_ns;
    std::vector<Improvement> improvements;
    /// The fastest points, then others evenly spaced by rank, with failures last.
    std::vector<SampledPoint> sample;
    /// The largest groups.
    std::vector<FailureGroup> failures;
};

struct SummaryReport {
    std::string kernel;
    std::string version;
    Problem problem;
    std::vector<std::string> parameters;
    /// Of each parameter, ascending, whatever the limits. Of very many, some at even steps.
    std::map<std::string, std::vector<std::optional<Value>>> values;
    std::vector<PlatformSummary> platforms;
};

/// A row or a column: one value, or where there are many, those from one to another.
struct HeatMapBand {
    std::optional<Value> first;
    std::optional<Value> last;
};

struct HeatMapCell {
    std::string platform;
    /// Positions among the bands.
    std::int64_t x = 0;
    std::int64_t y = 0;
    std::int64_t points = 0;
    std::int64_t failed = 0;
    /// Of its fastest point.
    std::optional<double> time_ns;
    /// That point's share of the speed of the platform's fastest within the limits.
    double efficiency = 0;
};

struct HeatMap {
    std::vector<HeatMapBand> x;
    std::vector<HeatMapBand> y;
    /// Those that have points.
    std::vector<HeatMapCell> cells;
};

struct VersionBest {
    std::string platform;
    Settings settings;
    std::optional<double> time_ns;
    std::optional<Interval> time_interval_ns;
};

struct VersionResults {
    std::string version;
    /// For the first time.
    std::string submitted_at;
    std::vector<VersionBest> bests;
};

/// A kernel's bests for one problem, from its oldest version to its newest.
struct HistoryReport {
    std::string kernel;
    Problem problem;
    std::vector<VersionResults> versions;
};

/// The work that a kernel declares for one call, and its best time on a platform.
struct Rate {
    std::string kernel;
    std::string application;
    Problem problem;
    std::string platform;
    std::string device;
    double time_ns = 0;
    std::optional<double> bytes;
    std::optional<double> flops;
    /// The shortest time that the device's measured roofs allow.
    std::optional<double> roofline_time_ns;
};

struct RatesReport {
    std::vector<Rate> rates;
};

} // namespace crosstune::inline schema
