// What each back end needs of a node, and whether this one has it.
#pragma once

#include "agent/backends/discovery.hpp"

namespace crosstune::backends {

struct BackendHealth {
    Backend backend = host_backend;
    bool usable = false;
    /// One for each device.
    std::vector<std::string> platforms;
    /// What was tried and failed, or is missing.
    std::vector<std::string> reasons;
    /// Empty if there is nothing to mend.
    std::string remedy;
};

struct DoctorReport {
    std::vector<BackendHealth> backends;
};

DoctorReport diagnose(const Discovery& found);

} // namespace crosstune::backends
