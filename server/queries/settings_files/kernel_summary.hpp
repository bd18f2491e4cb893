// Keeps what look-ups need of a kernel's version up to date, reading only what has changed.
//
// A change goes through three stages, each dearer than the one before:
//   note_changes     learns which series have changed.
//   update_series    reads their rounds and failures. Every answer is then sound, and a platform's
//                    own best is the latest.
//   update_problems  reads all the measurements of their problems, to choose the runners-up and
//                    the portable settings, and then runs the trials.
// After the third, the summary is the same as a new one would be.
#pragma once

#include "server/queries/settings_files/summary_table.hpp"
#include "tuner/lookup/look_up.hpp"

#include <atomic>
#include <shared_mutex>

namespace crosstune::queries {

/// Safe to use from any number of threads, each with its own snapshot.
class KernelSummary {
public:
    /// With `is_stored`, it starts from the summaries in the database.
    KernelSummary(FileScope scope, bool is_stored)
        : scope_(std::move(scope)), is_stored_(is_stored) {}

    /// Call it before any other member, and before the next two with each new snapshot.
    void note_changes(store::Connection& db, const store::StoredKernel& stored);
    /// Returns false if it stopped at `most` series.
    bool update_series(store::Connection& db, std::size_t most = SIZE_MAX);

    /// A pass over the problems, which may take several snapshots.
    struct Pass {
        std::size_t next = 0;
        /// It is given each problem's new summary.
        std::function<void(const ProblemSummary&)> on_summary;
        /// Between problems: whether to return, so that the snapshot can end.
        std::function<bool()> should_pause;
        /// Set once it has begun.
        std::optional<std::uint64_t> changes;
    };
    /// Returns whether the pass has ended.
    bool update_problems(store::Connection& db, Pass& pass);
    /// All three stages.
    void update(store::Connection& db, const store::StoredKernel& stored);

    /// Whether the third stage has followed the last change.
    [[nodiscard]] bool is_settled() const { return settled_at_ == changes_; }
    /// Whether the third stage is short enough for a request to wait for.
    [[nodiscard]] bool is_small() const { return is_small_; }
    /// Whether a request should run the second stage itself. It must until that has once ended.
    [[nodiscard]] bool awaits_series() const { return awaits_series_; }
    /// Whether the second stage has ever ended.
    [[nodiscard]] bool is_whole() const { return is_whole_; }

    /// It keeps the table from changing while it lives.
    class View {
    public:
        [[nodiscard]] const SummaryTable& table() const { return *summary_.table_; }
        /// Throws InputError for unknown limits.
        [[nodiscard]] std::shared_ptr<const lookup::PlatformLookUp>
        look_up_on(const PlatformDescription& platform, const ResourceLimits& limits) const;

    private:
        friend class KernelSummary;
        View(const KernelSummary& summary, std::shared_lock<std::shared_mutex> lock)
            : summary_(summary), lock_(std::move(lock)) {}

        const KernelSummary& summary_;
        std::shared_lock<std::shared_mutex> lock_;
    };
    [[nodiscard]] View view() const { return {*this, std::shared_lock(table_mutex_)}; }
    /// Nothing while the table is being changed.
    [[nodiscard]] std::optional<View> try_view() const;

    /// After `update`, which it calls.
    SettingsFile file(store::Connection& db, const store::StoredKernel& stored);

private:
    void change_table(const std::function<void(SummaryTable&)>& change);
    void note_everything(store::Connection& db, const store::StoredKernel& stored);
    void update_problem(store::Connection& db, std::size_t position, Pass& pass);
    void estimate();

    const FileScope scope_;
    const bool is_stored_;

    mutable std::shared_mutex table_mutex_;
    std::optional<SummaryTable> table_;
    /// One for each stage.
    std::mutex noting_;
    std::mutex updating_series_;
    std::mutex updating_problems_;
    /// Between its stages, a summary for some variants lacks results.
    std::mutex exporting_;
    std::int64_t revision_ = -1;
    std::atomic<std::uint64_t> changes_ = 1;
    std::atomic<std::uint64_t> settled_at_ = 0;
    std::atomic<bool> is_small_ = true;
    std::atomic<bool> awaits_series_ = true;
    std::atomic<bool> is_whole_ = false;

    mutable std::mutex look_ups_mutex_;
    mutable std::unordered_map<std::string, std::shared_ptr<const lookup::PlatformLookUp>>
        look_ups_;
    mutable std::uint64_t look_ups_outline_ = 0;
};

/// `is_small`, from the database.
bool is_small_kernel(store::Connection& db, std::int64_t kernel);

} // namespace crosstune::queries
