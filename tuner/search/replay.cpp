#include "tuner/search/replay.hpp"

#include "schema/json/json_mapping.hpp"
#include "tuner/search/history.hpp"
#include "tuner/search/sources.hpp"
#include "tuner/statistics/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::search {
namespace {

using Table = std::vector<Observation>;

void check_options(const ReplayOptions& options) {
    check_strategy(options.strategy);
    for (const auto& [name, count] : {std::pair{"budget", options.budget},
                                      {"seeds", options.seeds},
                                      {"batch", options.batch}}) {
        if (count < 1) {
            throw InputError(std::string(name) + ": must be at least 1");
        }
    }
    if (options.sample < 0) {
        throw InputError("sample: cannot be negative");
    }
    if (std::isnan(options.target) || options.target <= 0 || options.target > 1) {
        throw InputError("target: give a fraction of the optimum, above 0 and at most 1");
    }
}

/// The table as one run gets it, which is also as a server would send it.
Table table_for_run(Table table, const ReplayOptions& options, Random& random) {
    if (options.sample > 0 && options.sample < std::ssize(table)) {
        random.shuffle(table);
        table.resize(options.sample);
    }
    for (std::size_t i = table.size(); options.shuffle && i > 1; --i) {
        std::swap(table[i - 1].cost, table[random.below(i)].cost);
    }
    std::ranges::sort(table, is_better);
    return thinned(std::move(table));
}

std::shared_ptr<Sources> sources_for(const space::Space& space, const std::vector<Table>& tables,
                                     const ReplayOptions& options, std::int64_t seed) {
    // Not the strategy's own sequence.
    Random random(~static_cast<std::uint64_t>(seed));
    auto sources = std::make_shared<Sources>(space);
    for (const Table& table : tables) {
        sources->add(table_for_run(table, options, random));
    }
    return sources;
}

/// Returns whether the run goes on.
bool run_batch(const Recording& recording, const ReplayOptions& options, Strategy& strategy,
               ReplayRun& run) {
    std::vector<space::Point> batch;
    while (std::ssize(batch) < std::min(options.batch, options.budget - std::ssize(run.trace))) {
        auto point = strategy.ask();
        if (!point) {
            break;
        }
        batch.push_back(std::move(*point));
    }
    for (const space::Point& point : batch) {
        const statistics::Cost time_ns = recording.time_ns(point);
        strategy.tell(point, time_ns);
        run.trace.push_back(std::max(run.trace.empty() ? 0 : run.trace.back(),
                                     time_ns ? recording.optimum_ns() / *time_ns : 0));
        if (!run.reached && run.trace.back() >= options.target) {
            run.reached = std::ssize(run.trace);
        }
    }
    return !batch.empty() && !(run.reached && options.stop_at_target);
}

std::optional<double> median_reached(const std::vector<ReplayRun>& runs) {
    std::vector<double> counts;
    for (const ReplayRun& run : runs) {
        counts.push_back(run.reached ? static_cast<double>(*run.reached) : HUGE_VAL);
    }
    return std::isfinite(statistics::median(counts)) ? std::optional(statistics::median(counts))
                                                     : std::nullopt;
}

} // namespace

CROSSTUNE_FIELDS(ReplayRun, seed, reached, sources, trace)
CROSSTUNE_FIELDS(ReplayReport, strategy, points, optimum_ns, target, median_reached, runs)

ReplayReport replay(const Recording& recording, const std::vector<History>& histories,
                    const ReplayOptions& options, const std::stop_token& stop) {
    check_options(options);
    const space::Space& space = recording.space();
    std::vector<Table> tables;
    for (const History& history : histories) {
        if (tables.emplace_back(observations_in(space, history)).empty()) {
            throw InputError(history.name +
                             ": none of its settings fit the replayed space, whose " +
                             "parameters are " + join(names_of(space.parameters())));
        }
    }
    ReplayReport report{options.strategy, static_cast<std::int64_t>(space.size()),
                        recording.optimum_ns(), options.target};
    const bool covers = options.budget >= report.points;
    const StrategyKind& kind = strategy_named(options.strategy, covers);
    StrategySetup setup{.space = space};
    while (std::ssize(report.runs) < options.seeds) {
        setup.seed = static_cast<std::uint64_t>(options.first_seed) + report.runs.size();
        ReplayRun run{.seed = static_cast<std::int64_t>(setup.seed)};
        if (kind.uses_sources && (!setup.sources || options.sample > 0 || options.shuffle)) {
            setup.sources = sources_for(space, tables, options, run.seed);
        }
        run.sources = setup.sources ? static_cast<std::int64_t>(setup.sources->size()) : 0;
        const auto strategy = kind.make(setup);
        while (run_batch(recording, options, *strategy, run)) {
            if (stop.stop_requested()) {
                throw Interrupted();
            }
        }
        report.runs.push_back(std::move(run));
    }
    report.median_reached = median_reached(report.runs);
    return report;
}

std::string replay_json(const ReplayReport& report) { return encode(report, -1); }

} // namespace crosstune::search
