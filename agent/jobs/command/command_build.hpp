// Runs the build lines of a `command` kernel, and notes what they read.
#pragma once

#include "agent/jobs/command/variant_lines.hpp"

namespace crosstune::jobs {

struct CommandBuild {
    Measurement result;
    /// By absolute path.
    platform::Paths read;
};

/// In a new copy of the kernel's files, at `lines.root_of(settings)`.
CommandBuild build_variant(const Assignment& job, const VariantLines& lines,
                           const Settings& settings);

} // namespace crosstune::jobs
