// Compiles variants without running them, which needs no device.
#pragma once

#include "agent/jobs/executors/executors.hpp"

namespace crosstune::jobs {

struct CheckedVariant {
    Settings settings;
    Status status = Status::ok;
    std::string message;
    Metrics resources;
};

struct CheckedPlatform {
    std::string platform;
    Backend backend = host_backend;
    std::vector<CheckedVariant> variants;
    /// For CUDA and HIP sources: `nvrtc`, `hiprtc`, or the vendor's compiler with its version.
    std::optional<std::string> built_by;
};

struct CheckReport {
    std::string kernel;
    std::vector<CheckedPlatform> platforms;
};

/// The default, and then others drawn from the space, `count` in all if it has that many.
CheckedPlatform check_variants(const Assignment& assignment, std::int64_t count, std::int64_t seed);

} // namespace crosstune::jobs
