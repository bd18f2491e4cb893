#pragma once

#include "system/processes/process.hpp"

namespace crosstune::platform {

/// Keeps timing apart from all other crosstune work on the same cores, across every agent and
/// user of the node. Each core is one byte of a lock file, so a killed holder frees it.
class CoreLock {
public:
    /// `cores` is ascending. A device, named by `title`, is the one core of a file of its own.
    CoreLock(const std::filesystem::path& file, std::vector<int> cores, std::string title = "");

    /// Lets go of any other hold first. Throws Interrupted.
    void acquire(Hold hold, const std::stop_token& stop);
    void release();

    [[nodiscard]] Hold hold() const { return hold_; }
    [[nodiscard]] Seconds waited() const { return waited_; }

private:
    void take_all(Hold hold, long offset, const std::stop_token& stop);

    Descriptor file_;
    std::vector<int> cores_;
    std::string title_;
    Hold hold_ = Hold::none;
    Seconds waited_{};
};

/// In `CROSSTUNE_LOCK_DIR`, or else /tmp: `TMPDIR` often differs from job to job.
std::filesystem::path node_lock_file();

} // namespace crosstune::platform
