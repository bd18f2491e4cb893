#include "server/queries/results/applications.hpp"

#include "schema/json/wire.hpp"
#include "schema/launches/launch_files.hpp"
#include "server/store/platforms.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {
namespace {

std::optional<std::string> of_latest_round(store::Connection& db, std::int64_t series,
                                           const std::string& key) {
    return db.text(R"(
        SELECT e.value FROM measurements m JOIN contexts c ON c.id = m.context
        JOIN json_each(c.description) e ON e.key = ?2
        WHERE m.round = (SELECT max(id) FROM current_rounds WHERE series = ?1) LIMIT 1)",
                   series, key);
}

/// The code of an application's regions that another launch has broken, at any size.
std::vector<std::string> broken_regions(store::Connection& db, std::int64_t application) {
    return db.texts(R"(
        SELECT DISTINCT json_extract(c.description, '$.' || ?2)
        FROM series own JOIN kernels a ON a.id = own.kernel
        JOIN kernels k ON k.name > a.name || ':' AND k.name < a.name || ';'
        JOIN series s ON s.kernel = k.id AND s.platform = own.platform
        JOIN measurements m ON m.series = s.id AND m.status <> 'ok' AND m.status <> 'timeout'
        JOIN contexts c ON c.id = m.context
        WHERE own.id = ?1 AND m.id = (
            SELECT max(id) FROM measurements WHERE series = s.id AND settings = m.settings))",
                    application, std::string(code_key));
}

} // namespace

std::optional<ApplicationReport> application_report(store::Connection& db, std::int64_t series) {
    const auto text = of_latest_round(db, series, report_key);
    return text ? std::optional(decode<ApplicationReport>(*text)) : std::nullopt;
}

std::vector<RegionSeries> regions_of(store::Connection& db, const store::Series& application) {
    std::vector<RegionSeries> regions;
    const ApplicationReport report =
        application_report(db, application.id).value_or(ApplicationReport{});
    const std::string name =
        db.text("SELECT name FROM kernels WHERE id = ?", application.kernel).value();
    for (const RegionReport& region : report.regions) {
        // By its version, since its name changes when its lines move.
        const std::int64_t series =
            db.integer(R"(
            SELECT s.id FROM kernels k JOIN series s ON s.kernel = k.id
            WHERE k.name > ?1 || ':' AND k.name < ?1 || ';' AND k.version = ?2 AND s.problem = ?3
              AND s.platform = (SELECT platform FROM series WHERE id = ?4))",
                       name, region.version, to_text(region.problem), application.id);
        if (series != 0) {
            const store::Series found = store::load_series(db, series);
            regions.push_back({region, store::latest_of_version(db, found.kernel), found});
        }
    }
    return regions;
}

std::string launch_plans(store::Connection& db, const std::string& name) {
    if (!name.empty() && !is_application(store::find_kernel(db, name).kernel)) {
        throw InputError(name + " is no application; a kernel's settings have the format settings");
    }
    std::vector<ProcessPlan> plans;
    store::Rows rows = db.query(R"(
        SELECT s.id, p.name FROM kernels k JOIN series s ON s.kernel = k.id
        JOIN platforms p ON p.id = s.platform
        JOIN measurements m ON m.id = (
            SELECT id FROM measurements
            WHERE round = (SELECT max(id) FROM current_rounds WHERE series = s.id) LIMIT 1)
        WHERE (?1 = '' OR k.name = ?1) AND EXISTS (
            SELECT 1 FROM bundles b JOIN bundle_files f ON f.bundle = b.id AND f.path = b.manifest
            JOIN contents c USING (sha256)
            WHERE b.kernel = k.id AND instr(c.bytes, CAST('"application"' AS BLOB)))
        ORDER BY m.measured_ms DESC, m.id DESC)",
                                split(name, '@').front());
    while (rows.next()) {
        const auto text = of_latest_round(db, rows.integer(0), plans_key);
        const std::vector<std::string> broken = broken_regions(db, rows.integer(0));
        for (ProcessPlan& plan : text ? parse_plans(*text) : std::vector<ProcessPlan>{}) {
            plan.process.platform = rows.text(1);
            for (RegionPlan& region : plan.regions) {
                if (contains(broken, code_text(region.code))) {
                    region = {region.code, region.model, region.range, region.device};
                }
            }
            // Of each region and process, the latest plan is the only one that is ever used.
            for (const ProcessPlan& later : plans) {
                std::erase_if(plan.regions, [&](const RegionPlan& region) {
                    return later.process == plan.process &&
                           std::ranges::any_of(later.regions, [&](const RegionPlan& other) {
                               return other.code == region.code && other.device == region.device;
                           });
                });
            }
            if (!plan.regions.empty()) {
                plans.push_back(std::move(plan));
            }
        }
    }
    return plans_text(plans);
}

void refuse_application(store::Connection& db, const Selection& selection) {
    if (!is_application(selection.stored.kernel)) {
        return;
    }
    std::vector<std::string> names;
    for (const store::Series& series : selection.series) {
        for (const RegionSeries& region : regions_of(db, series)) {
            if (!contains(names, region.stored.kernel.name)) {
                names.push_back(region.stored.kernel.name);
            }
        }
    }
    throw InputError(
        fmt::format("{} is an application, whose settings are its regions'; ask about {}",
                    selection.stored.kernel.name,
                    names.empty() ? "one once it has been tuned" : join_last(names, "or")));
}

} // namespace crosstune::queries
