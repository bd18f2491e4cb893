// The regions of one application on one platform, as a job tunes them and reports them.
#pragma once

#include "schema/protocol/job.hpp"
#include "system/clock.hpp"
#include "tuner/regions/region_search.hpp"

namespace crosstune::jobs {

struct TunedRegion {
    regions::RegionCalls calls;
    RegionReport report;
    bool has_own_problem = false;
    std::string conditions;
    /// Null if the program leaves nothing open.
    std::unique_ptr<regions::RegionSearch> search;
};

class TunedRegions {
public:
    /// Keeps those that take at least 1% of a default run. `names` are of the first run's regions.
    TunedRegions(const Job& job, const regions::RunRecord& first, const regions::RunRecord& second,
                 Seconds run_time, const std::vector<std::string>& names);

    [[nodiscard]] bool has_kokkos() const;
    /// Kokkos tells what is open only in a run of its own.
    void take_open_sizes(const regions::RunRecord& run);
    void leave_kokkos_alone(const std::string& reason);
    void start_searches(const Platform& platform, const std::string& conditions);

    [[nodiscard]] std::vector<regions::RegionSearch*> in_trial() const;
    [[nodiscard]] std::vector<regions::RegionSearch*> changed() const;
    /// The share of a run's time that the changes should save.
    [[nodiscard]] double expected_saving() const;
    /// For each kind of process. Regions that are not among `applied` run as they would have.
    [[nodiscard]] std::vector<ProcessPlan>
    plans(const std::vector<regions::RegionSearch*>& applied) const;

    /// Fills in the counts and the report's regions.
    void report(Progress& progress) const;
    [[nodiscard]] std::vector<RegionResults> results() const;

private:
    const Job& job_;
    std::vector<TunedRegion> regions_;
    /// In the first run.
    std::vector<regions::RegionCalls> first_calls_;
    std::int64_t minor_regions_ = 0;
    double minor_share_ = 0;
};

} // namespace crosstune::jobs
