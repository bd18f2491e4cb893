#include "server/scheduler/sweeps.hpp"

#include "schema/wire.hpp"
#include "server/scheduler/agents.hpp"
#include "server/store/measurements.hpp"
#include "server/store/platforms.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/search/search.hpp"

#include <fmt/core.h>

namespace crosstune {
namespace {

Package requested_package(Connection& db, SweepRequest& request) {
    if (request.bundle) {
        return open_package(std::move(*request.bundle));
    }
    if (request.kernel.empty()) {
        throw InputError(R"(give "kernel", a name, or "bundle", a kernel's files)");
    }
    if (auto package = suite_package(request.kernel)) {
        return std::move(*package);
    }
    try {
        return open_package(load_bundle(db, find_kernel(db, request.kernel).bundle_hash));
    } catch (const NotFound& error) {
        if (contains(request.kernel, '@')) {
            throw InputError(error.what());
        }
        std::vector<std::string> names = suite_names();
        for (const KernelEntry& entry : list_kernels(db)) {
            if (!contains(names, entry.name)) {
                names.push_back(entry.name);
            }
        }
        throw InputError(fmt::format(R"("{}" is no folder, file or known kernel ({}))",
                                     request.kernel, suggest(request.kernel, names, "kernels")));
    }
}

std::vector<Platform> requested_platforms(Connection& db, const Moment& moment,
                                          const std::vector<std::string>& wanted) {
    std::vector<Platform> known;
    std::vector<Platform> served;
    for (const Platform& platform : list_platforms(db, moment.now_ms)) {
        known.push_back(platform);
        if (is_served(db, moment, platform.name)) {
            served.push_back(platform);
        }
    }
    std::vector<Platform> chosen;
    for (const std::string& name : wanted) {
        const Platform* live = platform_id(db, name) == 0 ? match_platform(name, served) : nullptr;
        const Platform& platform = live != nullptr ? *live : choose_platform(name, known);
        if (!contains(names_of(chosen), platform.name)) {
            chosen.push_back(platform);
        }
    }
    return wanted.empty() ? served : chosen;
}

/// A platform that is too small is an error if it was asked for, or if all are.
void drop_small_platforms(SweepPlan& plan, bool asked_for) {
    std::vector<Platform> fitting;
    std::string refusal;
    for (const Platform& platform : plan.platforms) {
        try {
            for (const Problem& problem : plan.problems) {
                check_memory(plan.package.kernel, problem, platform.memory_bytes, platform.name);
            }
            fitting.push_back(platform);
        } catch (const InputError& error) {
            refusal = error.what();
            plan.warnings.push_back(fmt::format("{} is left out: {}", platform.name, refusal));
        }
    }
    if (!refusal.empty() && (asked_for || fitting.empty())) {
        throw InputError(refusal);
    }
    plan.platforms = fitting;
}

} // namespace

SweepPlan plan_sweep(Connection& db, const Moment& moment, SweepRequest request) {
    SweepPlan plan{.package = requested_package(db, request)};
    const Kernel& kernel = plan.package.kernel;
    check_strategy(request.strategy);
    plan.search = {.strategy = request.strategy,
                   .budget = request.budget ? parse_budget(to_text(*request.budget)) : Budget{},
                   .seed = request.seed,
                   .retry_failed = request.retry_failed,
                   .only = resolve_only(kernel, request.only)};
    request.problems.resize(std::max<std::size_t>(request.problems.size(), 1));
    for (const Problem& given : request.problems) {
        if (const Problem problem = complete_problem(kernel, given);
            !contains(plan.problems, problem)) {
            plan.problems.push_back(problem);
        }
    }
    plan.platforms = requested_platforms(db, moment, request.platforms);
    drop_small_platforms(plan, !request.platforms.empty());
    for (const Problem& problem : plan.problems) {
        for (std::string& warning : check_problem(plan.package, problem)) {
            plan.warnings.push_back(std::move(warning));
        }
        // Listing the space finds a constraint that cannot be evaluated somewhere in it.
        static_cast<void>(Space(kernel, problem, plan.search.only));
    }
    if (plan.platforms.empty()) {
        throw Conflict("no agent is connected, so nothing can run this sweep; start one with "
                       "`crosstune agent --server URL`");
    }
    return plan;
}

std::int64_t start_sweep(Connection& db, const Moment& moment, const SweepPlan& plan) {
    const StoredKernel stored = store_kernel(db, plan.package);
    const std::int64_t sweep = db.integer(
        "INSERT INTO sweeps (bundle, search, warnings, holder, submitted_ms) "
        "VALUES (?, ?, ?, ?, ?) RETURNING id",
        stored.bundle, encode(plan.search), encode(plan.warnings), moment.holder, moment.now_ms);
    for (const Problem& problem : plan.problems) {
        for (const Platform& platform : plan.platforms) {
            const std::int64_t series =
                ensure_series(db, stored.id, problem, platform_id(db, platform.name));
            const std::int64_t job = db.integer(
                "INSERT INTO jobs (kind, series) VALUES ('tune', ?) RETURNING id", series);
            db.run("INSERT INTO sweep_jobs VALUES (?, ?)", sweep, job);
        }
    }
    return sweep;
}

void cancel_sweep(Connection& db, std::int64_t sweep) {
    db.run("UPDATE sweeps SET cancelled = 1 WHERE id = ?1 AND EXISTS (SELECT 1 FROM sweep_jobs sj "
           "JOIN jobs j ON j.id = sj.job WHERE sj.sweep = ?1 AND j.state IN ('queued', 'leased'))",
           sweep);
    db.run("UPDATE jobs SET state = 'cancelled' WHERE state IN ('queued', 'leased') "
           "AND id IN (SELECT job FROM sweep_jobs WHERE sweep = ?) "
           "AND NOT EXISTS (SELECT 1 FROM sweep_jobs sj JOIN sweeps s ON s.id = sj.sweep "
           "WHERE sj.job = jobs.id AND NOT s.cancelled)",
           sweep);
}

void reap_dead_holders(Connection& db, const std::function<bool(std::int64_t holder)>& is_alive) {
    std::map<std::string, std::int64_t> dead;
    for (Rows agents = db.query("SELECT id, holder FROM agents WHERE holder <> 0");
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

} // namespace crosstune
