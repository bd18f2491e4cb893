#include "server/scheduler/sweeps/sweeps.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/selection.hpp"
#include "server/scheduler/agents.hpp"
#include "server/scheduler/jobs.hpp"
#include "server/scheduler/sweeps/node_kinds.hpp"
#include "server/scheduler/sweeps/placement.hpp"
#include "server/store/measurements.hpp"
#include "server/store/platforms.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/search/search.hpp"
#include "tuner/space/translation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::scheduler {
namespace {

store::StoredKernel runnable(store::StoredKernel stored) {
    if (stored.is_imported()) {
        throw InputError(stored.kernel.name + " has only imported results, and no source to run");
    }
    return stored;
}

package::Package requested_package(store::Connection& db, SweepRequest& request) {
    if (request.bundle) {
        const auto manifest = request.bundle->files.find(request.bundle->manifest);
        if (manifest != request.bundle->files.end() &&
            manifest->second.size() > manifest::max_manifest_bytes) {
            throw InputError(fmt::format("{}: the file is larger than the limit of {}",
                                         manifest->first,
                                         bytes_text(manifest::max_manifest_bytes)));
        }
        return package::open_package(std::move(*request.bundle));
    }
    if (request.kernel.empty()) {
        throw InputError(R"(give "kernel", a name, or "bundle", a kernel's files)");
    }
    if (auto package = package::suite_package(request.kernel)) {
        return std::move(*package);
    }
    try {
        return package::open_package(
            store::load_bundle(db, runnable(store::find_kernel(db, request.kernel)).bundle_hash));
    } catch (const NotFound& error) {
        if (contains(request.kernel, '@')) {
            throw InputError(error.what());
        }
        std::vector<std::string> names = package::suite_names();
        for (const std::string& name : store::kernel_names(db)) {
            if (!contains(names, name)) {
                names.push_back(name);
            }
        }
        throw InputError(fmt::format(R"("{}" is no folder, file or known kernel ({}))",
                                     request.kernel, suggest(request.kernel, names, "kernels")));
    }
}

} // namespace

SweepPlan plan_sweep(store::Connection& db, const Moment& moment, SweepRequest request) {
    SweepPlan plan{.package = requested_package(db, request),
                   .brings_code =
                       request.bundle || contains(package::suite_names(), request.kernel)};
    const Kernel& kernel = plan.package.kernel;
    search::check_strategy(request.strategy);
    plan.search = {.strategy = request.strategy,
                   .budget = request.budget ? parse_budget(to_text(*request.budget)) : Budget{},
                   .seed = request.seed,
                   .retry_failed = request.retry_failed,
                   .only = resolve_only_anywhere(kernel, request.only),
                   .patience = request.patience,
                   .cold = request.cold,
                   .range = request.range};
    if (!request.against.empty()) {
        const store::StoredKernel other = runnable(store::find_kernel(db, request.against));
        if (is_application(kernel) || is_application(other.kernel)) {
            throw InputError("against: only kernels can be compared, and not applications");
        }
        // Such nodes run only their owner's code, and may be cut off from the server.
        if (!request.node_kinds.empty()) {
            throw InputError("against: it does not go with node_kinds");
        }
        plan.search.against = other.kernel.name + "@" + other.version;
    }
    if (const auto& range = request.range; range && (range->low <= 0 || range->low >= range->high ||
                                                     range->loss < 0 || range->loss >= 1)) {
        throw InputError("range: give 0 < low < high, and a loss from 0 to below 1");
    }
    if (request.patience && *request.patience < 1) {
        throw InputError("patience: give a number of evaluations, at least 1");
    }
    request.problems.resize(std::max<std::size_t>(request.problems.size(), 1));
    for (const Problem& given : request.problems) {
        if (const Problem problem = complete_problem(kernel, given);
            !contains(plan.problems, problem)) {
            plan.problems.push_back(problem);
        }
    }
    if (auto& range = plan.search.range) {
        range->others = complete_problem(kernel, range->others);
        range->others.erase(range->size);
    }
    std::ranges::for_each(request.node_kinds, check_label);
    plan.keeps_latest = request.keeps_latest;
    plan.node_kinds = request.node_kinds;
    plan.wanted = request.platforms;
    for (const Problem& problem : plan.problems) {
        std::ranges::move(package::check_problem(plan.package, problem),
                          std::back_inserter(plan.warnings));
        statistics::Costs(kernel, problem).check(space::default_settings(kernel, problem), 1e6);
    }
    place_sweep(db, moment, plan);
    if (plan.platforms.empty() && plan.node_kinds.empty()) {
        throw Conflict("no agent is connected, so nothing can run this sweep; start one with "
                       "`crosstune agent --server URL`");
    }
    return plan;
}

std::int64_t add_sweep(store::Connection& db, const Moment& moment, std::int64_t bundle,
                       const SearchOptions& search, const std::vector<std::string>& warnings) {
    return db.integer("INSERT INTO sweeps (bundle, search, warnings, holder, submitted_ms) "
                      "VALUES (?, ?, ?, ?, ?) RETURNING id",
                      bundle, encode(search), encode(warnings), moment.holder, moment.now_ms);
}

void queue_tuning(store::Connection& db, std::int64_t sweep, std::int64_t kernel,
                  const SweepPlan& plan) {
    for (const Problem& problem : plan.problems) {
        for (const Platform& platform : plan.platforms) {
            const std::int64_t series =
                store::ensure_series(db, kernel, problem, store::platform_id(db, platform.name));
            if (db.integer("SELECT 1 FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job "
                           "WHERE sj.sweep = ? AND j.series = ? AND j.kind = 'tune'",
                           sweep, series) == 0) {
                queue_job(db, JobKind::tune, series, sweep);
            }
        }
    }
}

std::int64_t start_sweep(store::Connection& db, const Moment& moment, const SweepPlan& plan) {
    const std::int64_t latest = db.integer(R"(
        SELECT b.id FROM kernels k JOIN bundles b ON b.kernel = k.id WHERE k.name = ?
        ORDER BY b.recency DESC LIMIT 1)",
                                           plan.package.kernel.name);
    const store::StoredKernel stored = store::store_kernel(db, plan.package);
    if (plan.keeps_latest) {
        db.run("UPDATE bundles SET recency = (SELECT max(recency) + 1 FROM bundles) WHERE id = ? "
               "AND kernel <> ?",
               latest, stored.id);
    }
    const std::int64_t sweep = add_sweep(db, moment, stored.bundle, plan.search, plan.warnings);
    db.run("UPDATE sweeps SET brought_code = ? WHERE id = ?", plan.brings_code, sweep);
    queue_tuning(db, sweep, stored.id, plan);
    for (const std::string& label : plan.node_kinds) {
        await_node_kind(db, sweep, label, plan.problems, plan.wanted);
        admit_agent(db, moment, label);
    }
    return sweep;
}

std::int64_t start_measuring(store::Connection& db, const Moment& moment,
                             const MeasureRequest& request) {
    const queries::Selection selection =
        queries::find_selection(db, request.kernel, request.problem);
    const Kernel kernel = runnable(selection.stored).kernel;
    std::map<std::int64_t, std::vector<Settings>> by_series;
    for (const Wanted& wanted : request.wanted) {
        const auto series =
            std::ranges::find(selection.series, wanted.platform,
                              [](const store::Series& one) { return one.platform.name; });
        if (series == selection.series.end() || !store::load_best(db, series->id)) {
            throw InputError(
                fmt::format("wanted: {} has no best on {} to compare with; sweep it there first",
                            kernel.name, wanted.platform));
        }
        const Kernel& there = kernel_on(kernel, series->platform.backend);
        // As in cross-application, a value that only another back end lists can run there.
        const auto is_listed = [&](const auto& setting) {
            return lists_anywhere(kernel, setting.first, setting.second);
        };
        const space::Translation carried =
            space::translate(kernel, selection.problem, series->platform, wanted.settings);
        if (!std::ranges::all_of(wanted.settings, is_listed) || !carried.defaulted.empty() ||
            known_to(there, wanted.settings) != wanted.settings ||
            space::broken_constraint(there, selection.problem, carried.settings)) {
            if (request.only_if_valid) {
                continue;
            }
            throw InputError(fmt::format("wanted: {} is not in the space of {}",
                                         to_text(wanted.settings), kernel.name));
        }
        by_series[series->id].push_back(carried.settings);
    }
    const std::int64_t sweep = add_sweep(db, moment, selection.stored.bundle, {}, {});
    for (const auto& [series, settings] : by_series) {
        queue_job(db, JobKind::cross_apply, series, sweep, settings);
    }
    return sweep;
}

void cancel_sweep(store::Connection& db, std::int64_t sweep) {
    db.run(R"(
        UPDATE sweeps SET cancelled = 1
        WHERE id = ?1 AND (EXISTS (SELECT 1 FROM sweep_jobs sj JOIN jobs j ON j.id = sj.job
                                   WHERE sj.sweep = ?1 AND j.state IN ('queued', 'leased'))
                           OR id IN (SELECT sweep FROM awaited_node_kinds)))",
           sweep);
    cancel_jobs(db, sweep);
}

void reap_dead_holders(store::Connection& db,
                       const std::function<bool(std::int64_t holder)>& is_alive) {
    std::map<std::string, std::int64_t> dead;
    for (store::Rows agents = db.query("SELECT id, holder FROM agents WHERE holder <> 0");
         agents.next();) {
        if (!is_alive(agents.integer(1))) {
            dead[agents.text(0)] = agents.integer(1);
        }
    }
    for (const auto& [agent, holder] : dead) {
        remove_agent(db, agent);
        cancel_sweep(db, db.integer("SELECT max(id) FROM sweeps WHERE holder = ?", holder));
    }
}

} // namespace crosstune::scheduler
