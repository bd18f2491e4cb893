// A request to count what variants do, and its report.
#pragma once

#include "schema/bundle.hpp"
#include "schema/measurement.hpp"

#include <optional>

namespace crosstune::inline schema {

struct ProfileRequest {
    /// These four are as in a sweep's request.
    std::string kernel;
    std::optional<Bundle> bundle;
    Problem problem;
    std::vector<std::string> platforms;
    /// Each is `best`, `default`, or `a=1,b=2` over the default. None: the best, or else the
    /// default.
    std::vector<std::string> settings;
    /// A parameter that takes each of its values in turn.
    std::string vary;
    std::vector<std::string> metrics;
};

/// One variant on one platform.
struct Profile {
    std::string platform;
    /// What was asked for: `best`, `default`, `threads=4`.
    std::string label;
    Settings settings;
    /// Nothing until it has run.
    std::optional<Status> status;
    /// Why it failed.
    std::string message;
    std::optional<double> time_ns;
    Metrics counts;
    /// The reason, for each metric that has no count.
    std::map<std::string, std::string> unavailable;
    /// The work that the kernel declares for one call, and the shortest time that the device's
    /// measured roofs allow for it.
    std::optional<double> bytes;
    std::optional<double> flops;
    std::optional<double> roofline_time_ns;
};

struct ProfileReport {
    std::string kernel;
    std::string version;
    Problem problem;
    std::vector<std::string> metrics;
    std::vector<Profile> profiles;
};

/// A profiled measurement's `message` has a line for each metric that it lacks: the name, this, and
/// the reason.
inline constexpr std::string_view unavailable_mark = " is unavailable: ";

} // namespace crosstune::inline schema
