// What to do about a move between platforms.
#pragma once

#include "schema/measurement.hpp"

namespace crosstune::inline schema {

/// Settings that a platform should run next to its best.
struct Wanted {
    std::string platform;
    Settings settings;
};

/// What every answer here is about.
struct AdviceHeading {
    std::string kernel;
    std::string version;
    Problem problem;
    /// The efficiency that counts as good enough.
    double threshold = 0.9;
    /// Platforms that are left out, because they were tried and have no best.
    std::vector<std::string> without_best;
    /// Measurements that could change the answer.
    std::vector<Wanted> missing;
    /// False for imported results, which no agent can add to.
    bool can_measure = true;
};

/// `measure`: the source's best has not run on the destination.
enum class Action : std::uint8_t { keep, switch_settings, retune, measure };
inline std::vector<std::string> names_of_values(Action /*tag*/) {
    return {"keep", "switch", "retune", "measure"};
}

/// A parameter in which the two platforms' bests differ.
struct Cause {
    std::string parameter;
    Value source_value;
    Value destination_value;
    /// Its share of the loss, in points of efficiency; nothing if no measured pair isolates it.
    std::optional<double> loss;
    /// Pairs of measured settings that differ in it alone.
    std::int64_t pairs = 0;
};

struct Alternative {
    Settings settings;
    double source_efficiency = 0;
    double efficiency = 0;
};

struct Move {
    std::string destination;
    Action action = Action::measure;
    /// Of the source's best, on the destination.
    std::optional<double> efficiency;
    std::optional<double> expected_loss;
    /// The near-tie of the source that does best there, if one beats the source's best.
    std::optional<Alternative> near_tie;
    Settings destination_best;
    /// The largest first.
    std::vector<Cause> causes;
};

struct AdviceReport : AdviceHeading {
    std::string source;
    Settings settings;
    std::vector<Move> moves;
};

struct PortableChoice {
    Settings settings;
    std::map<std::string, double> efficiency;
    double mean = 0;
    double worst = 0;
    /// Platforms whose figure comes from the search's few samples, and not from a round.
    std::vector<std::string> unconfirmed;
};

struct CoverEntry {
    Settings settings;
    /// The platforms that are to use it, with their efficiency.
    std::map<std::string, double> efficiency;
};

struct PortableReport : AdviceHeading {
    std::vector<std::string> platforms;
    /// Settings that ran correctly on all of them.
    std::int64_t candidates = 0;
    std::optional<PortableChoice> by_mean;
    std::optional<PortableChoice> by_worst_case;
    /// The fewest settings that bring each platform to the threshold.
    std::vector<CoverEntry> cover;
    /// False if the search for a smaller cover was cut short.
    bool cover_is_minimal = true;
};

/// Asks for `Wanted` measurements. It is answered with a sweep.
struct MeasureRequest {
    std::string kernel;
    Problem problem;
    std::vector<Wanted> wanted;
    /// Settings outside the space of this problem are passed over, and not refused.
    bool only_if_valid = false;
};

} // namespace crosstune::inline schema
