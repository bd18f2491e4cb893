#include "server/imports/databases/job_files.hpp"

#include "schema/json/wire.hpp"
#include "server/imports/databases/runs.hpp"
#include "server/scheduler/agents.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/permissions/own_code.hpp"
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "server/store/database/database.hpp"
#include "server/store/platforms.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/search/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::imports {
namespace {

using Names = std::vector<std::string>;

class JobFileWriter {
public:
    /// With an `owner`, only that one's sweeps.
    JobFileWriter(store::Connection& db, std::optional<std::string> owner)
        : db_(db), owner_(std::move(owner)) {
        written.file.origin = store::database_identity(db);
    }

    void add_awaited(const std::string& label) {
        store::Rows rows = db_.query(R"(
            SELECT s.id, s.bundle, s.search, n.problems, n.wanted
            FROM awaited_node_kinds n JOIN sweeps s ON s.id = n.sweep
            WHERE n.label = ? AND s.owner = coalesce(?, s.owner) ORDER BY s.id)",
                                     label, owner_);
        while (rows.next()) {
            const store::StoredKernel stored = store::kernel_of_bundle(db_, rows.integer(1));
            for (const std::string& problem : decode<Names>(rows.text(3))) {
                CarriedJob& job = add(stored, parse_problem(problem));
                job.sweep = rows.integer(0);
                job.search = decode<SearchOptions>(rows.text(2));
                job.label = label;
                job.wanted = decode<Names>(rows.text(4));
            }
        }
    }

    /// Tuning comes first, as it does for agents.
    void add_queued(const scheduler::Moment& moment, const Names& platforms) {
        store::Rows rows = db_.query(
            R"(
            SELECT j.kind, j.series, j.requested, s.id, s.bundle, s.search, j.id
            FROM jobs j
            LEFT JOIN sweeps s ON s.id = (
                SELECT max(w.id) FROM sweep_jobs sj JOIN sweeps w ON w.id = sj.sweep
                WHERE sj.job = j.id AND iif(?2 IS NULL, j.kind = 'tune', w.owner = ?2))
            WHERE (j.state = 'queued' OR j.state = 'leased' AND j.expires_ms <= ?1)
              AND j.parent IS NULL AND j.kind IN ('tune', 'cross_apply')
              AND (?2 IS NULL OR s.id IS NOT NULL)
            ORDER BY j.kind <> 'tune', j.id)",
            moment.now_ms, owner_);
        while (rows.next()) {
            const store::Series series = store::load_series(db_, rows.integer(1));
            if (!contains(platforms, series.platform.name)) {
                continue;
            }
            const auto kind = parse_enum<JobKind>(rows.text(0));
            const auto requested = decode<std::vector<Settings>>(rows.text(2));
            const store::StoredKernel stored = rows.is_null(4)
                                                   ? store::latest_of_version(db_, series.kernel)
                                                   : store::kernel_of_bundle(db_, rows.integer(4));
            if (kind == JobKind::cross_apply &&
                !has_round(stored, series, requested, rows.integer(3), rows.integer(6))) {
                continue;
            }
            CarriedJob& job = add(stored, series.problem);
            job.kind = kind;
            job.platform = identity_of(series.platform);
            job.requested = requested;
            if (kind == JobKind::tune) {
                job.sweep = rows.integer(3);
                job.search = decode<SearchOptions>(rows.text(5));
            }
        }
    }

    WrittenJobs written;

private:
    /// The node runs only values that the job's own bundle lists.
    bool has_round(const store::StoredKernel& stored, const store::Series& series,
                   const std::vector<Settings>& requested, std::int64_t sweep, std::int64_t job) {
        const std::vector<Settings> round = scheduler::cross_round(db_, stored, series, requested);
        const std::vector<Settings> own =
            scheduler::own_entrants({stored.kernel}, round, store::load_best(db_, series.id));
        if (round.empty()) {
            written.empty_jobs.push_back(job);
        } else if (own == round || scheduler::has_unpaired(db_, stored.kernel, series, own)) {
            return true;
        } else if (sweep != 0) {
            written.foreign_jobs.emplace_back(sweep, job);
        }
        return false;
    }
    CarriedJob& add(const store::StoredKernel& stored, const Problem& problem) {
        if (selections_.emplace(stored.id, problem).second) {
            add_known(owner_ ? stored : store::latest_of_version(db_, stored.id), problem);
        }
        CarriedJob& job = written.file.jobs.emplace_back();
        job.bundle = add_bundle(stored);
        job.version = stored.version;
        job.problem = problem;
        return job;
    }

    std::string add_bundle(const store::StoredKernel& stored) {
        if (!written.file.bundles.contains(stored.bundle_hash)) {
            written.file.bundles[stored.bundle_hash] = store::load_bundle(db_, stored.bundle_hash);
        }
        return stored.bundle_hash;
    }

    void add_known(const store::StoredKernel& stored, const Problem& problem) {
        for (const store::Series& series : store::series_of(db_, stored.id, problem)) {
            CarriedSeries& known = written.file.known.emplace_back();
            known.bundle = add_bundle(stored);
            known.problem = problem;
            known.platform = series.platform;
            for_each_run(db_, series.id, "",
                         [&known](CarriedRun run) { known.runs.push_back(std::move(run)); });
        }
    }

    store::Connection& db_;
    std::optional<std::string> owner_;
    std::set<std::pair<std::int64_t, Problem>> selections_;
};

std::vector<Platform> platforms_served(store::Connection& db, const scheduler::Moment& moment,
                                       bool served) {
    std::vector<Platform> platforms;
    for (const Platform& platform : store::list_platforms(db, moment.now_ms)) {
        if (scheduler::is_served(db, moment, platform.name) == served) {
            platforms.push_back(platform);
        }
    }
    return platforms;
}

store::StoredKernel store_carried_kernel(store::Connection& db, const JobFile& file,
                                         const std::string& hash) {
    const auto found = file.bundles.find(hash);
    if (found == file.bundles.end() || hash_of(found->second) != hash) {
        throw InputError(fmt::format(R"(bundles: "{}" is missing or damaged)", hash));
    }
    return store::store_kernel(db, package::open_package(found->second));
}

/// Rounds keep their winners, so that this node starts from the bests that the origin has.
void store_known(store::Connection& db, const JobFile& file, const CarriedSeries& known) {
    const store::Series series = adopt_series(db, store_carried_kernel(db, file, known.bundle),
                                              known.problem, known.platform);
    const std::int64_t before = db.integer("SELECT max(id) FROM measurements");
    for (CarriedRun run : known.runs) {
        drop_stored(db, series.id, run);
        if (run.round && !run.measurements.empty()) {
            store::add_round(db, series.id, *run.round, run.measurements, run.winner, run.context);
        } else {
            store::add_measurements(db, series.id, run.measurements, run.context);
        }
    }
    db.run("INSERT INTO carried_measurements SELECT id, ? FROM measurements WHERE id > ?",
           file.origin, before);
    store::count_visited(db, series.id);
}

void check_job(const CarriedJob& job, const store::StoredKernel& stored) {
    if (stored.version != job.version) {
        throw InputError(fmt::format("{} has another version here than where the file was written; "
                                     "run the same release on both",
                                     stored.kernel.name));
    }
    if (job.kind == JobKind::profile || job.platform.empty() == job.label.empty()) {
        throw InputError("a job tunes or cross-applies, and names a platform or else a label");
    }
    search::check_strategy(job.search.strategy);
    complete_problem(stored.kernel, job.problem);
}

/// Returns its sweep, or nothing if the job is for another platform.
std::optional<std::int64_t> start_job(store::Connection& db, const scheduler::Moment& moment,
                                      const JobFile& file, const CarriedJob& job,
                                      const std::vector<Platform>& here) {
    const auto platform = std::ranges::find(here, job.platform, identity_of);
    if (!job.platform.empty() && platform == here.end()) {
        return std::nullopt;
    }
    const store::StoredKernel stored = store_carried_kernel(db, file, job.bundle);
    check_job(job, stored);
    const std::int64_t sweep = scheduler::add_sweep(db, moment, stored.bundle, job.search, {});
    if (job.platform.empty()) {
        scheduler::await_node_kind(db, sweep, job.label, {job.problem}, job.wanted);
        scheduler::admit_node_kind(db, sweep, job.label, here);
    } else {
        scheduler::queue_job(db, job.kind, adopt_series(db, stored, job.problem, *platform).id,
                             sweep, job.requested);
    }
    // An earlier job file may have brought the same search.
    store::Rows earlier = db.query(R"(
        SELECT own.id, max(j.kind = 'tune' AND j.state = 'done'), max(j.spent_s)
        FROM carried_sweeps c JOIN sweep_jobs sj ON sj.sweep = c.sweep
        JOIN jobs j ON j.id = sj.job JOIN jobs own ON own.series = j.series
        WHERE c.origin = ? AND c.origin_sweep = ? AND own.kind = 'tune'
          AND own.id IN (SELECT job FROM sweep_jobs WHERE sweep = ?)
        GROUP BY own.id)",
                                   file.origin, job.sweep, sweep);
    while (earlier.next()) {
        scheduler::resume_job(db, earlier.integer(0), earlier.integer(1) != 0, earlier.real(2));
    }
    db.run("INSERT INTO carried_sweeps VALUES (?, ?, ?)", sweep, file.origin, job.sweep);
    return sweep;
}

/// Has a fault name its place in the file.
template <class Item, class Work>
void for_each_in(const char* list, const std::vector<Item>& items, Work work) {
    for (std::size_t i = 0; i < items.size(); ++i) {
        try {
            work(items[i]);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}[{}]: {}", list, i, error.what()));
        }
    }
}

} // namespace

WrittenJobs write_job_file(store::Connection& db, const scheduler::Moment& moment,
                           const store::Bearer& who, const std::string& label,
                           const Names& platforms) {
    JobFileWriter writer(db, who.is_admin && label.empty()
                                 ? std::nullopt
                                 : std::optional(scheduler::owner_name(who)));
    Names chosen;
    if (!label.empty()) {
        chosen = scheduler::report_node_kind(db, moment, label).platforms;
        writer.add_awaited(label);
    } else if (platforms.empty()) {
        chosen = names_of(platforms_served(db, moment, false));
    }
    const std::vector<PlatformEntry> entries = store::list_platforms(db, moment.now_ms);
    const std::vector<Platform> known(entries.begin(), entries.end());
    for (const std::string& name : platforms) {
        chosen.push_back(choose_platform(name, known).name);
    }
    writer.add_queued(moment, chosen);
    return std::move(writer.written);
}

void end_empty_jobs(store::Connection& db, const scheduler::Moment& moment,
                    const std::vector<std::int64_t>& jobs) {
    for (const std::int64_t job : jobs) {
        // Tuning that is still to come may give it a round, and a re-check has one of its own.
        store::Rows row = db.query(
            R"(
            SELECT series, requested FROM jobs j
            WHERE id = ? AND (state = 'queued' OR state = 'leased' AND expires_ms <= ?)
              AND NOT EXISTS (SELECT 1 FROM jobs WHERE state IN ('queued', 'leased')
                              AND series = j.series AND kind = 'tune')
              AND (EXISTS (SELECT 1 FROM sweep_jobs WHERE job = j.id) OR NOT EXISTS (
                  SELECT 1 FROM rechecks WHERE series = j.series AND checked_ms IS NULL)))",
            job, moment.now_ms);
        if (!row.next()) {
            continue;
        }
        const store::Series series = store::load_series(db, row.integer(0));
        const auto requested = decode<std::vector<Settings>>(row.text(1));
        if (scheduler::cross_round(db, store::latest_of_version(db, series.kernel), series,
                                   requested)
                .empty()) {
            scheduler::finish_job(db, job);
        }
    }
    // A sweep's job may also have been for a stale best, which then gets one that nobody waits for.
    scheduler::queue_rechecks(db);
}

TakenJobs take_job_file(store::Connection& db, const scheduler::Moment& moment,
                        const JobFile& file) {
    if (file.origin.empty() || file.origin == store::database_identity(db)) {
        throw InputError("origin: the jobs must come from another database than this one");
    }
    const std::vector<Platform> here = platforms_served(db, moment, true);
    TakenJobs taken;
    for_each_in("jobs", file.jobs, [&](const CarriedJob& job) {
        if (const auto sweep = start_job(db, moment, file, job, here)) {
            taken.sweeps.push_back(*sweep);
        } else {
            ++taken.left;
        }
    });
    // These come last, so that the latest bundle of each version is the one that the origin has.
    for_each_in("known", file.known,
                [&](const CarriedSeries& known) { store_known(db, file, known); });
    return taken;
}

} // namespace crosstune::imports
