// The product's strategies against a recording. A strategy sees a result only by asking for it.
#pragma once

#include "tuner/search/recording.hpp"

#include <stop_token>

namespace crosstune::search {

/// The options of the `replay` command.
struct ReplayOptions {
    std::string strategy = "auto";
    std::int64_t budget = 200;
    std::int64_t first_seed = 1;
    std::int64_t seeds = 20;
    /// Proposals taken before their results are told.
    std::int64_t batch = 1;
    /// The fraction of the optimum that counts as found.
    double target = 0.95;
    bool stop_at_target = false;
    /// If above 0, each run keeps so many points of each source, drawn at random.
    std::int64_t sample = 0;
    /// Each run shuffles each source's times, so that they say nothing.
    bool shuffle = false;
};

/// One search of the recording, from one seed.
struct ReplayRun {
    std::int64_t seed = 0;
    /// The best so far as a fraction of the optimum, after each evaluation, failed ones included.
    std::vector<double> trace;
    /// How many evaluations it took to reach the target.
    std::optional<std::int64_t> reached;
    /// How many sources it found worth learning from.
    std::int64_t sources = 0;
};

/// All the runs, as `replay --json` prints them.
struct ReplayReport {
    std::string strategy;
    std::int64_t points = 0;
    double optimum_ns = 0;
    double target = 0;
    /// Nothing if half of the runs or more missed the target.
    std::optional<double> median_reached;
    std::vector<ReplayRun> runs;
};

/// Throws InputError for an option out of range or a source with none of the parameters, and
/// Interrupted.
ReplayReport replay(const Recording& recording, const std::vector<History>& histories,
                    const ReplayOptions& options, const std::stop_token& stop = {});

std::string replay_json(const ReplayReport& report);

} // namespace crosstune::search
