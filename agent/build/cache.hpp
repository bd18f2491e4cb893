// The compile cache: built code, unpacked kernels and headers, and each job's own folder. Agents
// may share it. Each entry has a byte of a lock file, which jobs share and a trim holds alone.
#pragma once

#include "system/processes/process.hpp"
#include "system/scratch_folder.hpp"

#include <atomic>
#include <mutex>
#include <set>

namespace crosstune::build {

inline constexpr std::int64_t default_cache_bytes = std::int64_t{2048} << 20;

/// One job's claim on the cache, which ends with this object or its process.
class CacheClaim {
public:
    explicit CacheClaim(const std::filesystem::path& cache);

    /// Marks an entry as just used, and keeps it from being removed. It need not exist yet.
    /// From any thread.
    void use(const std::filesystem::path& entry) const;

    [[nodiscard]] const std::filesystem::path& cache() const { return cache_; }
    /// A folder that goes with the job.
    [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_->path(); }

private:
    std::filesystem::path cache_;
    Descriptor lock_;
    mutable std::mutex mutex_;
    mutable std::set<std::filesystem::path> used_;
    std::optional<ScratchFolder> scratch_;
};

/// Removes the folders of jobs that were killed, and then the entries that have been unused for
/// longest, until the rest fits. What a job has claimed stays. Throws std::exception.
void trim_cache(const std::filesystem::path& cache, std::int64_t limit_bytes);

/// Trims a cache that has grown, in at most a hundredth of the time.
class CacheKeeper {
public:
    CacheKeeper(std::filesystem::path cache, std::int64_t limit_bytes)
        : cache_(std::move(cache)), limit_bytes_(limit_bytes) {}

    /// Both from any thread.
    void note_growth() { has_grown_ = true; }
    void trim_if_due();

private:
    std::filesystem::path cache_;
    std::int64_t limit_bytes_;
    std::atomic<bool> has_grown_ = false;
    std::mutex mutex_;
    Clock::time_point due_;
};

} // namespace crosstune::build
