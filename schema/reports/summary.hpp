// A kernel's measurements: in pages, and condensed to what a chart needs.
#pragma once

#include "schema/measurement.hpp"

namespace crosstune::inline schema {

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
    /// Distinct settings measured, and how many the space has if that is known.
    std::int64_t points = 0;
    std::optional<std::int64_t> space;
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
    std::vector<PlatformSummary> platforms;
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
