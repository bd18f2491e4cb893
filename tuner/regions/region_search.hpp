// The search and then the round of one region, a run of the application at a time.
#pragma once

#include "tuner/regions/trial.hpp"
#include "tuner/search/search.hpp"
#include "tuner/statistics/platform_results.hpp"

namespace crosstune::regions {

/// What the database knows that concerns one region.
struct Earlier {
    /// Of the same code, problem and platform.
    const KnownRegion* own = nullptr;
    /// Of other platforms, problems and versions.
    std::vector<const KnownRegion*> others;
};

class RegionSearch {
public:
    /// Without `searches`, it only runs what other platforms offer against its best.
    RegionSearch(Workload workload, const Platform& platform, const SearchOptions& options,
                 const Earlier& earlier, bool searches);
    RegionSearch(const RegionSearch&) = delete;
    RegionSearch& operator=(const RegionSearch&) = delete;

    [[nodiscard]] const RegionCalls& region() const { return workload_.region(); }
    /// Null once it is done.
    [[nodiscard]] const Trial* trial() const { return trial_ ? &*trial_ : nullptr; }
    /// A run that followed the trial's plan, and was correct.
    void take(const RunRecord& run);
    /// Goes on to its round with what it has.
    void end_search();
    /// The application went wrong with it changed. It keeps its default from now on.
    void reject(Status status, const std::string& message);

    [[nodiscard]] const Settings& usual() const { return search_.baseline(); }
    [[nodiscard]] const Settings& best() const { return best_; }
    /// From its round, if it has had one in this job.
    [[nodiscard]] std::optional<statistics::Ratio> gain() const { return gain_; }
    /// Otherwise from the stored times.
    [[nodiscard]] double expected_gain() const;
    /// Why it was rejected, now or earlier.
    [[nodiscard]] const std::string& fault() const { return fault_; }
    /// Its best, as the preloaded library takes it.
    [[nodiscard]] RegionPlan best_plan() const;
    [[nodiscard]] std::int64_t space() const { return search_.distinct(); }

    std::vector<Measurement> measurements;
    statistics::Round round;
    /// All settings that it has a result for.
    std::map<Settings, Known> known;
    std::int64_t reused = 0;

private:
    void start_search_trial();
    void start_round();
    void note(Measurement result, double time_ns);

    Workload workload_;
    Kernel kernel_;
    std::uint64_t seed_;
    search::Search search_;
    bool searches_;
    bool is_in_round_ = false;
    std::optional<Trial> trial_;
    /// To run in the round, whatever the search finds.
    std::vector<Settings> offered_;
    bool has_stored_best_ = false;
    Settings best_;
    std::optional<statistics::Ratio> gain_;
    std::string fault_;
};

} // namespace crosstune::regions
