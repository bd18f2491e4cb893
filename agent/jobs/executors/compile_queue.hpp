#pragma once

#include "agent/build/builder.hpp"
#include "agent/jobs/executors/executors.hpp"
#include "agent/platform/locks/platform_locks.hpp"

#include <future>

namespace crosstune::jobs {

/// Compiles while holding a share of the cores, on a thread of its own, so that a GPU can be timed
/// meanwhile.
class CompileQueue {
public:
    CompileQueue(const Assignment& assignment, const build::Workspace& workspace);
    CompileQueue(const CompileQueue&) = delete;
    CompileQueue& operator=(const CompileQueue&) = delete;
    ~CompileQueue() { abandon(); }

    /// These take the place of any that are still to do.
    void start(std::vector<backends::Recipe> recipes);
    /// Throws what the compiles threw.
    void wait_for_all();

    /// Builds it if it was never started. The caller must hold no lock on the cores.
    build::Built wait_for(const backends::Recipe& recipe);

    [[nodiscard]] const build::Builder& builder() const { return builder_; }
    /// How long callers waited while another job had the cores.
    [[nodiscard]] Seconds waited() const { return waited_; }

private:
    void abandon();
    /// Returns whether all are done.
    bool wait_briefly();

    build::Builder builder_;
    platform::PlatformLocks locks_;
    std::stop_token job_stop_;
    std::stop_source batch_stop_;
    std::atomic<bool> has_cores_ = false;
    std::future<void> running_;
    Seconds waited_{};
};

} // namespace crosstune::jobs
