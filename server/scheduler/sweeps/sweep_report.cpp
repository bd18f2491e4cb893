#include "server/scheduler/sweeps/sweep_report.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/fleet.hpp"
#include "server/queries/results/best.hpp"
#include "server/queries/results/rechecks.hpp"
#include "server/scheduler/agents.hpp"
#include "server/scheduler/shares.hpp"
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "system/dates.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::scheduler {
namespace {

/// As the sweep left it. An earlier sweep over more values may have found a best outside this
/// kernel's space.
statistics::PlatformResults results_within(store::Connection& db, const Kernel& kernel,
                                           const store::Series& series, std::int64_t last) {
    statistics::PlatformResults results = store::load_results(db, series, last);
    results.costs = statistics::Costs(kernel, series.problem);
    if (!results.best || space::in_space(kernel, series.problem, *results.best)) {
        return results;
    }
    results.best.reset();
    for (const Settings& past : store::load_past_bests(db, series.id, last)) {
        if (space::in_space(kernel, series.problem, past)) {
            results.best = past;
            break;
        }
    }
    return results;
}

std::optional<EarlierBest> earlier_best(store::Connection& db, const store::StoredKernel& stored,
                                        const store::Series& series) {
    const std::int64_t id = db.integer(R"(
        SELECT s.id FROM series own JOIN kernels k ON k.name = ?2 AND k.id <> own.kernel
        JOIN bundles b ON b.kernel = k.id AND b.id < ?3
        JOIN series s ON s.kernel = k.id AND s.problem = own.problem AND s.platform = own.platform
        WHERE own.id = ?1 ORDER BY b.recency DESC LIMIT 1)",
                                       series.id, stored.kernel.name, stored.bundle);
    if (id == 0) {
        return std::nullopt;
    }
    const store::Series earlier = store::load_series(db, id);
    const auto best = queries::best_of(db, store::latest_of_version(db, earlier.kernel), earlier);
    return best && best->time_ns ? std::optional(EarlierBest{best->version, *best->time_ns})
                                 : std::nullopt;
}

void add_best(store::Connection& db, const store::StoredKernel& stored, const store::Series& series,
              std::int64_t last, SweepResult& result, std::vector<std::string>& warnings) {
    const Kernel& kernel = kernel_on(stored.kernel, series.platform.backend);
    const statistics::PlatformResults results = results_within(db, kernel, series, last);
    const auto best = queries::exact_best(stored, series.problem, results);
    if (!best || !best->time_ns) {
        return;
    }
    if (queries::is_doubtful(*best, results)) {
        warnings.push_back(
            fmt::format("the best on {} is doubtful: {} of its {} samples were "
                        "taken while the device was busy or throttled",
                        series.platform.name +
                            (series.problem.empty() ? "" : " (" + to_text(series.problem) + ")"),
                        best->disturbed_samples,
                        results.confirmed_pairing(best->settings)->best->samples_ns.size()));
    }
    const double seconds = *best->time_ns / 1e9;
    result.settings = best->settings;
    if (const auto usual = queries::measured_default(stored, series)) {
        result.changed = statistics::changes_from(*usual, best->settings);
    }
    result.earlier = earlier_best(db, stored, series);
    result.front = best->front;
    result.time_ns = best->time_ns;
    result.default_time_ns = best->default_time_ns;
    result.gain = best->gain;
    result.conversion = queries::conversion_of(db, series, results, *best, last);
    result.gain_interval = best->gain_interval;
    result.objective_value =
        results.costs.value_of(*results.confirmed_pairing(best->settings)->best);
    const Instance instance = instantiate(kernel, series.problem, best->settings);
    if (instance.work_bytes) {
        result.bytes_per_second = *instance.work_bytes / seconds;
    }
    if (instance.work_flops) {
        result.flops_per_second = *instance.work_flops / seconds;
    }
}

void add_once(std::vector<std::string>& names, const std::string& name) {
    if (!contains(names, name)) {
        names.push_back(name);
    }
}

SweepState state_of(const SweepReport& report, bool cancelled, bool active, bool profiles) {
    const auto any = [&report](auto test) { return std::ranges::any_of(report.results, test); };
    if (cancelled || active) {
        return cancelled ? SweepState::cancelled : SweepState::running;
    }
    if (any([](const SweepResult& result) { return result.state == JobState::queued; })) {
        return SweepState::waiting;
    }
    const auto failed = [profiles](const SweepResult& result) {
        return profiles ? result.state != JobState::done : !result.settings;
    };
    return any(failed) ? SweepState::failed : SweepState::done;
}

} // namespace

SweepReport report_sweep(store::Connection& db, Moment moment, std::int64_t sweep) {
    store::Rows row = db.query("SELECT bundle, warnings, holder, cancelled, submitted_ms, metrics, "
                               "submitted_by FROM sweeps WHERE id = ?",
                               sweep);
    if (!row.next()) {
        throw NotFound(fmt::format("there is no sweep {}; `crosstune status` lists them", sweep));
    }
    moment.holder = row.integer(2);
    const store::StoredKernel stored = store::kernel_of_bundle(db, row.integer(0));
    SweepReport report{.id = sweep,
                       .kernel = stored.kernel.name,
                       .version = stored.version,
                       .verified_by = to_text(stored.kernel.answer),
                       .submitted_at = timestamp_text(row.integer(4)),
                       .submitted_by = row.text(6),
                       .warnings = decode<std::vector<std::string>>(row.text(1))};
    const bool profiles = !row.is_null(5);
    bool active = false;
    store::Rows jobs = db.query(R"(
        SELECT j.kind, j.series, iif(j.state = 'leased' AND j.expires_ms <= ?, 'queued', j.state),
            j.progress, j.error, j.id, j.waves, j.last_measurement, nullif(j.spent_s, 0)
        FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job WHERE sj.sweep = ? AND j.parent IS NULL
        ORDER BY j.id)",
                                moment.now_ms, sweep);
    while (jobs.next()) {
        const store::Series series = store::load_series(db, jobs.integer(1));
        const std::string& platform = series.platform.name;
        const auto state = parse_enum<JobState>(jobs.text(2));
        const bool moving =
            state == JobState::leased ||
            (state == JobState::queued && (is_served(db, moment, platform, report.kernel) ||
                                           is_served_for(db, moment, sweep, platform)));
        active = active || moving;
        if (state == JobState::queued && !moving) {
            add_once(report.unserved, platform);
        }
        if (parse_enum<JobKind>(jobs.text(0)) != JobKind::cross_apply) {
            SweepResult result{decode<Progress>(jobs.text(3)), platform, series.problem, state,
                               jobs.optional_text(4)};
            result.objective = stored.kernel.objective.name;
            result.seconds_spent = jobs.optional_real(8);
            if (jobs.integer(6) > 0) {
                add_progress_of_shares(db, moment, jobs.integer(5), result);
            }
            if (state == JobState::done && !profiles) {
                add_best(db, stored, series, jobs.integer(7), result, report.warnings);
            }
            for (const std::string& warning : result.warnings) {
                add_once(report.warnings, warning);
            }
            report.results.push_back(std::move(result));
        } else if (state == JobState::queued || state == JobState::leased) {
            add_once(report.cross_applying, platform);
        } else if (state == JobState::failed) {
            add_once(report.warnings,
                     fmt::format("cross-application on {} failed: {}", platform, jobs.text(4)));
        }
    }
    report.node_kinds = node_kinds_of(db, moment, sweep);
    report.state = state_of(report, row.integer(3) != 0, active, profiles);
    if (report.state == SweepState::done || report.state == SweepState::failed) {
        report.state = state_with_node_kinds(db, report);
    }
    return report;
}

StatusReport report_status(store::Connection& db, const Moment& moment) {
    StatusReport status{.measurements = store::count_measurements(db),
                        .rechecks = queries::list_rechecks(db, moment.now_ms)};
    const AgentsReport live = queries::live_agents(db, moment.now_ms);
    for (const LiveAgent& agent : live.agents) {
        status.agents.push_back({agent.node, agent.platforms, agent.seen_at, agent.label});
    }
    for (const std::int64_t sweep : queries::listed_sweeps(db, 10)) {
        status.sweeps.push_back(report_sweep(db, moment, sweep));
    }
    return status;
}

} // namespace crosstune::scheduler
