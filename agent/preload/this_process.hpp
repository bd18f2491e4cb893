// What this process is, and which plans are for it.
#pragma once

#include "schema/launches/launch_files.hpp"

namespace crosstune::preload {

/// Empty if it is not set.
std::string variable(const char* name);

/// Empty if it cannot be read.
std::string file_text(const std::string& path);

ProcessDescription describe_process();

struct PlanForProcess {
    ProcessPlan plan;
    /// It was tuned with the same numbers and ranks.
    bool is_exact = false;
};

/// Those for this program on this hardware, the one with the nearest numbers first. Throws
/// InputError if the file is damaged.
std::vector<PlanForProcess> plans_for_process();

} // namespace crosstune::preload
