// A `command` kernel's lines, as they run for given settings.
#pragma once

#include "agent/jobs/executors/executors.hpp"
#include "agent/platform/node_files.hpp"
#include "tuner/kernel/command_lines.hpp"

namespace crosstune::jobs {

class VariantLines {
public:
    /// The first two must outlive it. Builds go under `scratch`.
    VariantLines(const Assignment& job, const platform::NodeFiles& node_files,
                 std::filesystem::path scratch)
        : job_(job), node_files_(node_files), scratch_(std::move(scratch)) {}

    [[nodiscard]] CommandLine filled(const CommandLine& line, const Settings& settings) const;
    /// Variants whose builds would be the same share a folder.
    [[nodiscard]] std::filesystem::path root_of(const Settings& settings) const;
    /// Throws Error if its program cannot be found.
    [[nodiscard]] Command command_for(const CommandLine& line, const Settings& settings) const;
    /// The node's files that a line names, its program included.
    [[nodiscard]] platform::Paths named_in(const CommandLine& line, const Settings& settings) const;

    [[nodiscard]] FilledLines all_filled(const Settings& settings) const;

private:
    [[nodiscard]] PlatformWords platform_words() const;

    const Assignment& job_;
    const platform::NodeFiles& node_files_;
    std::filesystem::path scratch_;
};

} // namespace crosstune::jobs
