// What all the processes of one run recorded, region by region.
#pragma once

#include "schema/launches/launch_files.hpp"

namespace crosstune::regions {

/// A region's calls with one range. The record's counts and times are sums over its processes.
struct RegionCalls : RegionRecord {
    /// For each of `bucket_ns`.
    std::vector<std::int64_t> bucket_calls;
    std::vector<ProcessDescription> processes;
    /// How many of its processes ran side by side.
    std::int64_t ranks = 1;

    [[nodiscard]] bool is_same_as(const RegionRecord& other) const;
    [[nodiscard]] double mean_ns() const;
    /// What it adds to the run's time.
    [[nodiscard]] double run_ns() const;
    /// Joins buckets, so that each has the calls that it would have with this shift.
    void widen_buckets(std::int64_t to_shift);
};

using RunRecord = std::vector<RegionCalls>;

/// In the order of their first calls.
RunRecord merge_records(const std::vector<ProcessRecord>& records);

/// Null if the run did not have it.
const RegionCalls* find_region(const RunRecord& run, const RegionRecord& region);

} // namespace crosstune::regions
