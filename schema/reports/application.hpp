// What a sweep of an application found, region by region.
#pragma once

#include "schema/measurement.hpp"

namespace crosstune::inline schema {

struct RegionReport {
    /// The region as a kernel. It is stored as one if anything of it was measured.
    std::string kernel;
    std::optional<std::string> version;
    Problem problem;
    std::string model;
    /// In one run, on each rank.
    std::int64_t calls = 0;
    /// Of the default run's time.
    double share = 0;
    /// Its best, with the runtime's own choices spelled out where the runtime tells them.
    Settings settings;
    /// Whether that is another launch than the default.
    bool changed = false;
    /// Of its own calls, within a run.
    std::optional<double> gain;
    std::optional<Interval> gain_interval;
    /// Why it, or a part of its launch, was left alone.
    std::string reason;
};

struct ApplicationReport {
    /// Those with at least 1% of the time, the longest first.
    std::vector<RegionReport> regions;
    std::int64_t minor_regions = 0;
    double minor_share = 0;
    /// Runs that found and tuned the regions, and runs that then timed the whole application.
    std::int64_t tuning_runs = 0;
    std::int64_t timing_runs = 0;
    /// Whether `crosstune run` makes the changes, and in words why.
    bool kept = false;
    std::string verdict;
    /// Of the whole run with the changes, kept or not.
    std::optional<double> gain;
    std::optional<Interval> gain_interval;
};

/// The keys under which the context of an application's round has its report and its plans, and
/// that of a region's measurements the hash of its code on that platform.
inline constexpr const char* report_key = "regions";
inline constexpr const char* plans_key = "launches";
inline constexpr const char* code_key = "code";

} // namespace crosstune::inline schema
