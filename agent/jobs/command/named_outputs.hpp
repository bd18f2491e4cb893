#pragma once

#include "agent/platform/node_files.hpp"

namespace crosstune::jobs {

/// Finds out which of the files that a command names it writes. Those may lie outside its folder,
/// where nothing is removed between runs.
class NamedOutputs {
public:
    /// Before a run.
    void watch(const platform::Paths& files);
    /// After it. Returns those that an earlier run wrote, and that this one left as they were.
    platform::Paths note_writes(const platform::Paths& files);

    [[nodiscard]] bool is_written(const std::string& file) const { return written_.contains(file); }

private:
    std::map<std::string, std::filesystem::file_time_type> before_;
    platform::Paths written_;
};

} // namespace crosstune::jobs
