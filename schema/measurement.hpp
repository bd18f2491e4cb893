#pragma once

#include "schema/enum_names.hpp"
#include "schema/value.hpp"

namespace crosstune::inline schema {

enum class Status : std::uint8_t { ok, compile_error, unsupported, crash, timeout, wrong_result };
inline std::vector<std::string> names_of_values(Status /*tag*/) {
    return {"ok", "compile_error", "unsupported", "crash", "timeout", "wrong_result"};
}

/// The time limit that a variant ran into.
struct Limit {
    double seconds = 0;
    bool compiling = false;
};

/// Numbers beside the time, by name: a variant's registers, its energy, and so on.
using Metrics = std::map<std::string, double>;

struct Measurement {
    Settings settings;
    Status status = Status::ok;
    /// The time of one call, for each sample. In a round, sample i of every measurement comes
    /// from the same pass.
    std::vector<double> samples_ns;
    /// Why it failed.
    std::string message;
    std::optional<Limit> limit;
    /// The node's one-minute load average.
    double load = 0;
    std::int64_t measured_at_ms = 0;
    Metrics metrics;
};

/// Where measurements ran: node, compiler, libraries, thread binding, and so on.
using RunContext = std::map<std::string, std::string>;

struct Interval {
    double low = 0;
    double high = 0;
};

} // namespace crosstune::inline schema
