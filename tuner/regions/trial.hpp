// Some settings of one region, taking turns over its calls in one run or in several.
#pragma once

#include "schema/measurement.hpp"
#include "system/random.hpp"
#include "tuner/regions/run_record.hpp"

namespace crosstune::regions {

/// What each stretch of a region's calls takes by default. A call's work may differ from the next
/// one's, but is the same from run to run, so a time is compared with that of the same calls.
class Workload {
public:
    /// From two default runs.
    Workload(RegionCalls first, RegionCalls second);

    [[nodiscard]] const RegionCalls& region() const { return region_; }
    [[nodiscard]] std::size_t buckets() const { return call_ns_.size(); }
    /// How many turns of a few calls each a run has room for.
    [[nodiscard]] std::size_t long_turns() const;
    /// What the region's mean call would take at the speed of these buckets of a run. Nothing if
    /// the run had none of them.
    [[nodiscard]] std::optional<double> sample_of(const RegionCalls& run, std::size_t first,
                                                  std::size_t end) const;

private:
    RegionCalls region_;
    std::vector<double> call_ns_;
    double mean_ns_ = 0;
};

class Trial {
public:
    /// The first entry is the default. If it takes no turns, its samples come from a default run.
    /// Each pass gives every entry one turn, in a new order. `workload` must outlive it.
    Trial(const Workload& workload, std::vector<Settings> entries, bool default_takes_turns,
          std::size_t passes, std::uint64_t seed);

    [[nodiscard]] bool is_over() const { return next_ == turns_.size(); }
    /// For the next run.
    [[nodiscard]] RegionPlan plan() const;
    /// `run` is null if the run did not reach the region.
    void take(const RegionCalls* run);

    /// With the samples of the passes in which each entry had its turn.
    [[nodiscard]] std::vector<Measurement> results() const;

private:
    struct Turn {
        std::size_t entry = 0;
        std::size_t pass = 0;
    };
    [[nodiscard]] std::size_t turns_in_run() const;
    [[nodiscard]] std::size_t first_bucket(std::size_t turn) const;

    const Workload* workload_;
    std::vector<Settings> entries_;
    bool default_takes_turns_;
    std::vector<Turn> turns_;
    std::size_t next_ = 0;
    /// By pass and entry.
    std::vector<std::vector<std::optional<double>>> samples_;
};

} // namespace crosstune::regions
