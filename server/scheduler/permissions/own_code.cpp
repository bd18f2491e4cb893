#include "server/scheduler/permissions/own_code.hpp"

#include "system/errors.hpp"
#include "tuner/kernel/backends.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::scheduler {

std::string owner_name(const store::Bearer& who) { return who.token == 0 ? "admin" : who.name; }

void check_own_code(store::Connection& db, std::int64_t sweep) {
    if (db.integer(
            "SELECT 1 FROM sweeps s JOIN sweeps o ON o.bundle = s.bundle AND o.owner = s.owner "
            "WHERE s.id = ? AND o.brought_code",
            sweep) == 0) {
        const store::StoredKernel stored = kernel_of_sweep(db, sweep);
        throw Forbidden(fmt::format("{}@{} was last submitted by someone else, and nodes that you "
                                    "start run only your own code; sweep its folder",
                                    stored.kernel.name, stored.version.substr(0, 8)));
    }
}

std::optional<std::int64_t> sweep_served(store::Connection& db, const std::string& agent,
                                         const LeaseRequest& request, std::int64_t job) {
    if (request.sweep) {
        return request.sweep;
    }
    const std::int64_t sweep = db.integer(
        R"(
        SELECT n.sweep FROM dedicated_agents d JOIN node_kinds n ON n.label = d.label
        JOIN sweep_jobs sj ON sj.sweep = n.sweep
        WHERE d.id = ? AND sj.job = ? ORDER BY n.sweep DESC LIMIT 1)",
        agent, job);
    return sweep == 0 ? std::nullopt : std::optional(sweep);
}

store::StoredKernel kernel_of_sweep(store::Connection& db, std::int64_t sweep) {
    return store::kernel_of_bundle(db, db.integer("SELECT bundle FROM sweeps WHERE id = ?", sweep));
}

std::vector<Kernel> own_kernels(store::Connection& db, std::int64_t sweep) {
    std::vector<Kernel> kernels;
    store::Rows rows = db.query(
        R"(
        SELECT b.id
        FROM sweeps s JOIN bundles own ON own.id = s.bundle JOIN bundles b ON b.kernel = own.kernel
        WHERE s.id = ? AND (b.id = own.id OR EXISTS (
            SELECT 1 FROM sweeps o
            WHERE o.bundle = b.id AND o.owner = s.owner AND o.brought_code)))",
        sweep);
    while (rows.next()) {
        kernels.push_back(store::kernel_of_bundle(db, rows.integer(0)).kernel);
    }
    return kernels;
}

std::vector<Settings> own_entrants(const std::vector<Kernel>& kernels,
                                   std::vector<Settings> entrants,
                                   const std::optional<Settings>& best) {
    const auto is_own = [&kernels](const auto& setting) {
        return std::ranges::any_of(kernels, [&](const Kernel& kernel) {
            return lists_anywhere(kernel, setting.first, setting.second);
        });
    };
    std::erase_if(entrants,
                  [&](const Settings& settings) { return !std::ranges::all_of(settings, is_own); });
    return best && contains(entrants, *best) ? entrants : std::vector<Settings>{};
}

void leave_to_others(store::Connection& db, std::int64_t sweep, std::int64_t job) {
    db.run("DELETE FROM sweep_jobs WHERE sweep = ? AND job = ?", sweep, job);
    db.run("UPDATE sweeps SET warnings = json_insert(warnings, '$[#]', ?1) "
           "WHERE id = ?2 AND ?1 NOT IN (SELECT value FROM json_each(warnings))",
           "some cells of the matrix stay missing: they need values that you did not submit, which "
           "your own agents do not run",
           sweep);
}

} // namespace crosstune::scheduler
