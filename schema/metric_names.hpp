// What an agent notes beside its samples, under names that the server reads too.
#pragma once

#include "schema/dependencies.hpp"
#include "schema/measurement.hpp"

namespace crosstune::inline schema {

/// Metrics that count a measurement's samples: those kept although others used the device, those
/// kept although it was throttled, and those dropped for either reason and taken again.
inline constexpr const char* busy_metric = "busy_samples";
inline constexpr const char* throttled_metric = "throttled_samples";
inline constexpr const char* retaken_metric = "retaken_samples";

/// With a path after it, the key in a context of a shared library that the variants were linked to.
inline constexpr std::string_view library_key = "library ";

inline void add_disturbance_counts(const Metrics& from, Metrics& to) {
    for (const char* name : {busy_metric, throttled_metric, retaken_metric}) {
        if (const auto found = from.find(name); found != from.end()) {
            to[name] += found->second;
        }
    }
}

inline std::int64_t disturbed_samples_of(const Measurement& measurement) {
    double count = 0;
    for (const auto& [name, value] : measurement.metrics) {
        count += (name == busy_metric || name == throttled_metric) && value > 0 ? value : 0;
    }
    const auto all = static_cast<double>(measurement.samples_ns.size());
    return static_cast<std::int64_t>(count < all ? count : all);
}

/// The metric of a round's winner: on how many calls in a row it was checked.
inline constexpr const char* checked_calls_metric = "checked_calls";

/// The files among a context's keys that agents watch: a library as its path, and a file that a
/// build read as its whole key.
inline std::vector<std::string> libraries_in(const RunContext& context) {
    std::vector<std::string> paths;
    for (const auto& entry : context) {
        if (entry.first.starts_with(library_key)) {
            paths.push_back(entry.first.substr(library_key.size()));
        } else if (entry.first.starts_with(file_key)) {
            paths.push_back(entry.first);
        }
    }
    return paths;
}

/// Each of the measurement's samples is the median of a new process, of which there were so many.
inline constexpr const char* processes_metric = "processes";

} // namespace crosstune::inline schema
