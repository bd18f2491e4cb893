#include "server/scheduler/cross_application.hpp"

#include "server/queries/results/best.hpp"
#include "server/scheduler/jobs.hpp"
#include "tuner/analysis/matrix.hpp"

#include <algorithm>

namespace crosstune {

void queue_cross_application(Connection& db, const Series& changed, std::int64_t ended_job) {
    const Kernel kernel = latest_of_version(db, changed.kernel).kernel;
    const std::vector<Series> series = series_of(db, changed.kernel, changed.problem);
    const std::vector<PlatformResults> all_results = load_all_results(db, series);
    const std::vector<Offer> offers = offers_of(all_results);
    for (std::size_t i = 0; i < series.size(); ++i) {
        if (unpaired_settings(kernel, changed.problem, offers, all_results[i]).empty()) {
            continue;
        }
        // Another job that is out will come here with its own round; this one will not again.
        std::int64_t job =
            db.integer("SELECT id FROM jobs WHERE state IN ('queued', 'leased') AND series = ? "
                       "AND kind = 'cross_apply' AND (state = 'queued' OR id <> ?)",
                       series[i].id, ended_job);
        if (job == 0) {
            job = queue_job(db, JobKind::cross_apply, series[i].id);
        }
        db.run("INSERT OR IGNORE INTO sweep_jobs SELECT sweep, ? FROM sweep_jobs WHERE job = ?",
               job, ended_job);
    }
}

std::vector<Settings> cross_round(Connection& db, const Kernel& kernel, const Series& destination,
                                  const std::vector<Settings>& requested) {
    const Problem& problem = destination.problem;
    const std::vector<Series> series = series_of(db, destination.kernel, problem);
    const std::vector<PlatformResults> all_results = load_all_results(db, series);
    const PlatformResults& results =
        all_results.at(std::ranges::find(series, destination.id, &Series::id) - series.begin());
    std::vector<Settings> round =
        unpaired_settings(kernel, problem, offers_of(all_results), results);
    for (const Settings& settings : requested) {
        if (!results.pairing(settings) && !results.failures.contains(settings) &&
            !contains(round, settings)) {
            round.push_back(settings);
        }
    }
    if (round.empty() || !results.best) {
        return {};
    }
    round.push_back(*results.best);
    // With the default in every round, any new best has its gain from the round that it won.
    const auto baseline = measured_default(kernel, problem, destination.platform);
    if (baseline && !results.failures.contains(*baseline) && !contains(round, *baseline)) {
        round.push_back(*baseline);
    }
    return round;
}

bool has_unpaired(Connection& db, const Kernel& kernel, const Series& series,
                  const std::vector<Settings>& entrants) {
    const PlatformResults results = load_results(db, series);
    const auto baseline = measured_default(kernel, series.problem, series.platform);
    return std::ranges::any_of(entrants, [&](const Settings& settings) {
        return settings != baseline && !results.pairing(settings);
    });
}

} // namespace crosstune
