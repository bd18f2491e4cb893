// A node whose disk is full must not fail every job in the queue, one after another.
#pragma once

#include "schema/protocol/job.hpp"

#include <filesystem>
#include <stop_token>

namespace crosstune::build {

/// Compilers, linkers and the user's programs have only words for a full disk.
bool tells_of_shortage(const std::string& text);

/// Whether it tells of that, of a limit on files such as `ulimit -f`, or of a failing file system.
/// None of these says anything about a variant.
bool tells_of_node_fault(const std::string& text);

class DiskRoom {
public:
    /// Turns a job's failure for want of room into its handing back. If that keeps happening
    /// although there was room, the job needs more than this node has, and the failure stands.
    void excuse(Batch& batch);

    /// After such a failure, returns once a file can be written in `folder`, or on `stop`.
    void await(const std::filesystem::path& folder, const std::stop_token& stop);

private:
    int excused_in_a_row_ = 0;
    bool is_short_ = false;
};

} // namespace crosstune::build
