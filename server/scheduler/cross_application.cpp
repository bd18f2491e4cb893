#include "server/scheduler/cross_application.hpp"

#include "server/queries/results/best.hpp"
#include "server/scheduler/applications/regions.hpp"
#include "server/scheduler/jobs.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/analysis/meetings.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>

namespace crosstune::scheduler {

namespace {

/// Every round asks about all the platforms of its problem, and has changed only one.
class KeptMeetings {
public:
    /// One for each of a problem's series. They last until the next call.
    std::vector<analysis::Meetings*>
    of(store::Connection& db, const std::vector<store::Series>& series, std::int64_t bundle) {
        constexpr std::size_t most_kept = 30'000;
        if (++calls_; kept_.size() > most_kept) {
            const std::int64_t middle = (oldest_ + calls_ + 1) / 2;
            std::erase_if(kept_,
                          [&](const auto& entry) { return entry.second.last_call < middle; });
            oldest_ = middle;
        }
        std::vector<analysis::Meetings*> all;
        for (const store::Series& one : series) {
            Kept& kept = kept_[one.id];
            if (!kept.meetings || kept.revision != one.revision || kept.bundle != bundle) {
                kept = {analysis::Meetings(store::load_results(db, one)), one.revision, bundle};
            }
            kept.last_call = calls_;
            all.push_back(&*kept.meetings);
        }
        return all;
    }

private:
    struct Kept {
        std::optional<analysis::Meetings> meetings;
        std::int64_t revision = 0;
        std::int64_t bundle = 0;
        std::int64_t last_call = 0;
    };
    std::map<std::int64_t, Kept> kept_;
    std::int64_t calls_ = 0;
    std::int64_t oldest_ = 0;
};

} // namespace

void queue_cross_application(store::Connection& db, const store::Series& changed,
                             std::int64_t ended_job) {
    const store::StoredKernel stored = store::latest_of_version(db, changed.kernel);
    const Kernel& kernel = stored.kernel;
    const std::vector<store::Series> series = store::series_of(db, changed.kernel, changed.problem);
    const auto meetings = db.memo<KeptMeetings>().of(db, series, stored.bundle);
    for (std::size_t i = 0; i < series.size(); ++i) {
        if (is_application(kernel)
                ? !has_unpaired_regions(db, series[i])
                : meetings[i]
                      ->unpaired(kernel, changed.problem, series[i].platform, meetings, 1)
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

std::vector<Settings> cross_round(store::Connection& db, const store::StoredKernel& stored,
                                  const store::Series& destination,
                                  const std::vector<Settings>& requested) {
    const Kernel& kernel = stored.kernel;
    if (is_application(kernel)) {
        // Its regions have the rounds; see regions.hpp.
        return has_unpaired_regions(db, destination) ? std::vector{application_settings(false)}
                                                     : std::vector<Settings>{};
    }
    const Problem& problem = destination.problem;
    const std::vector<store::Series> series = store::series_of(db, destination.kernel, problem);
    const auto meetings = db.memo<KeptMeetings>().of(db, series, stored.bundle);
    analysis::Meetings& own = *meetings.at(
        std::ranges::find(series, destination.id, &store::Series::id) - series.begin());
    std::vector<Settings> round = own.unpaired(kernel, problem, destination.platform, meetings);
    for (const Settings& settings : requested) {
        if (!own.has_met(settings) && !contains(round, settings)) {
            round.push_back(settings);
        }
    }
    const std::optional<Settings> best = own.best();
    if (round.empty() || !best) {
        return {};
    }
    round.push_back(*best);
    // With the default in every round, any new best has its gain from the round that it won.
    const auto baseline = space::measured_default(kernel, problem, destination.platform);
    if (baseline && !store::has_failed(db, destination.id, *baseline) &&
        !contains(round, *baseline)) {
        round.push_back(*baseline);
    }
    return round;
}

bool has_unpaired(store::Connection& db, const Kernel& kernel, const store::Series& series,
                  const std::vector<Settings>& entrants) {
    const statistics::PlatformResults results = store::load_results(db, series);
    const auto baseline = space::measured_default(kernel, series.problem, series.platform);
    return std::ranges::any_of(entrants, [&](const Settings& settings) {
        return settings != baseline && !results.pairing(settings);
    });
}

} // namespace crosstune::scheduler
