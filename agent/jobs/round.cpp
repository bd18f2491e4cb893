#include "agent/jobs/round.hpp"

#include "schema/metric_names.hpp"
#include "system/random.hpp"
#include "tuner/statistics/race.hpp"

namespace crosstune::jobs {
namespace {

/// One sample of each entry that still stands, in a new order.
Seconds run_pass(Executor& executor, statistics::Round& round, Random& random) {
    const auto start = Clock::now() - executor.waited();
    std::vector<Measurement*> order;
    for (Measurement& entry : round) {
        if (entry.status == Status::ok) {
            order.push_back(&entry);
        }
    }
    random.shuffle(order);
    for (Measurement* entry : order) {
        const Measurement result = executor.sample(entry->settings, 1);
        if (result.status == Status::ok) {
            entry->samples_ns.push_back(result.samples_ns.front());
            add_disturbance_counts(result.metrics, entry->metrics);
        } else {
            *entry = stamped(result, entry->settings);
        }
    }
    return Clock::now() - executor.waited() - start;
}

} // namespace

statistics::Round time_round(Executor& executor, Racer& racer,
                             const std::vector<Settings>& entrants,
                             const std::vector<Settings>& verified, std::uint64_t seed,
                             const BetweenSteps& between) {
    executor.compile(entrants);
    statistics::Round round;
    for (const Settings& settings : entrants) {
        round.push_back(stamped(
            contains(verified, settings) ? Measurement{} : executor.verify(settings), settings));
        between(std::nullopt);
    }
    Random random(seed);
    const double pass_s = run_pass(executor, round, random).count();
    const int passes = statistics::passes_for(pass_s * 1e9);
    for (int pass = 1; pass < passes; ++pass) {
        between((passes - pass) * pass_s);
        run_pass(executor, round, random);
    }
    for (Measurement& entry : round) {
        racer.add_energy(entry);
        if (entry.status == Status::ok) {
            racer.verify_again(entry);
        }
    }
    return round;
}

} // namespace crosstune::jobs
