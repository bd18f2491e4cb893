#include "server/scheduler/cross_application.hpp"

#include "server/queries/results/best.hpp"
#include "server/scheduler/applications/regions.hpp"
#include "server/scheduler/jobs.hpp"
#include "tuner/analysis/matrix.hpp"

#include <algorithm>

namespace crosstune::scheduler {

void queue_cross_application(store::Connection& db, const store::Series& changed,
                             std::int64_t ended_job) {
    const Kernel kernel = store::latest_of_version(db, changed.kernel).kernel;
    const std::vector<store::Series> series = store::series_of(db, changed.kernel, changed.problem);
    const std::vector<statistics::PlatformResults> all_results =
        store::load_all_results(db, series);
    const std::vector<analysis::Offer> offers = analysis::offers_of(all_results);
    for (std::size_t i = 0; i < series.size(); ++i) {
        if (is_application(kernel)
                ? !has_unpaired_regions(db, series[i])
                : analysis::unpaired_settings(kernel, changed.problem, offers, all_results[i])
                      .empty()) {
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

std::vector<Settings> cross_round(store::Connection& db, const Kernel& kernel,
                                  const store::Series& destination,
                                  const std::vector<Settings>& requested) {
    if (is_application(kernel)) {
        // Its regions have the rounds; see regions.hpp.
        return has_unpaired_regions(db, destination) ? std::vector{application_settings(false)}
                                                     : std::vector<Settings>{};
    }
    const Problem& problem = destination.problem;
    const std::vector<store::Series> series = store::series_of(db, destination.kernel, problem);
    const std::vector<statistics::PlatformResults> all_results =
        store::load_all_results(db, series);
    const statistics::PlatformResults& results = all_results.at(
        std::ranges::find(series, destination.id, &store::Series::id) - series.begin());
    std::vector<Settings> round =
        analysis::unpaired_settings(kernel, problem, analysis::offers_of(all_results), results);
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
    const auto baseline = queries::measured_default(kernel, problem, destination.platform);
    if (baseline && !results.failures.contains(*baseline) && !contains(round, *baseline)) {
        round.push_back(*baseline);
    }
    return round;
}

bool has_unpaired(store::Connection& db, const Kernel& kernel, const store::Series& series,
                  const std::vector<Settings>& entrants) {
    const statistics::PlatformResults results = store::load_results(db, series);
    const auto baseline = queries::measured_default(kernel, series.problem, series.platform);
    return std::ranges::any_of(entrants, [&](const Settings& settings) {
        return settings != baseline && !results.pairing(settings);
    });
}

} // namespace crosstune::scheduler
