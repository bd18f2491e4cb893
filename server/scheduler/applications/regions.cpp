#include "server/scheduler/applications/regions.hpp"

#include "schema/dependencies.hpp"
#include "server/queries/results/applications.hpp"
#include "server/scheduler/batches.hpp"
#include "server/scheduler/cross_application.hpp"
#include "server/store/dependencies.hpp"
#include "tuner/regions/region_kernel.hpp"
#include "tuner/space/space.hpp"

#include <algorithm>

namespace crosstune::scheduler {
namespace {

constexpr std::int64_t most_known_regions = 500;

struct StoredRegion {
    store::Series series;
    std::string name;
    /// As it was compiled there.
    std::string code;
    bool is_own = false;
};

/// Those on the series' platform first, and then the latest.
std::vector<StoredRegion> stored_regions(store::Connection& db, const std::string& application,
                                         const store::Series& series) {
    std::vector<StoredRegion> regions;
    store::Rows rows = db.query(R"(
        SELECT s.id, k.name, json_extract(c.description, '$.' || ?3) AS code,
            s.platform = (SELECT platform FROM series WHERE id = ?2) AS is_own
        FROM kernels k JOIN series s ON s.kernel = k.id
        JOIN measurements m ON m.id = (SELECT max(id) FROM measurements WHERE series = s.id)
        JOIN contexts c ON c.id = m.context
        WHERE k.name > ?1 || ':' AND k.name < ?1 || ';' AND code IS NOT NULL
        ORDER BY is_own DESC, m.id DESC LIMIT ?4)",
                                application, series.id, std::string(code_key), most_known_regions);
    while (rows.next()) {
        regions.push_back({store::load_series(db, rows.integer(0)), rows.text(1), rows.text(2),
                           rows.integer(3) != 0});
    }
    return regions;
}

struct RegionIdentity {
    /// What its version is a hash of.
    std::string code;
    Problem problem;
    std::int64_t kernel = 0;
};

/// Another compiler makes other machine code of the same source, and may tell its runtime less. So
/// a region is the one that has its name in the same version of the application on another
/// platform.
std::optional<RegionIdentity> identity_elsewhere(store::Connection& db, const store::Series& series,
                                                 const RegionReport& region,
                                                 const RegionResults& results) {
    for (const store::Series& other : store::series_of(db, series.kernel, series.problem)) {
        for (const queries::RegionSeries& there : other.id == series.id
                                                      ? std::vector<queries::RegionSeries>{}
                                                      : queries::regions_of(db, other)) {
            const Kernel& kernel = there.stored.kernel;
            if (there.report.kernel == region.kernel &&
                names_of(kernel.parameters) == results.parameters &&
                (there.series.problem == region.problem || !results.has_own_problem ||
                 there.series.problem == series.problem)) {
                return RegionIdentity{kernel.code, there.series.problem, there.stored.id};
            }
        }
    }
    return std::nullopt;
}

RegionIdentity identity_of_region(store::Connection& db, const store::Series& series,
                                  const std::vector<StoredRegion>& stored,
                                  const RegionReport& region, const RegionResults& results) {
    if (auto elsewhere = identity_elsewhere(db, series, region, results)) {
        return std::move(*elsewhere);
    }
    RegionIdentity identity{results.code, region.problem};
    for (const StoredRegion& known : stored) {
        if (!known.is_own || known.code != results.code) {
            continue;
        }
        const bool is_same_run =
            store::load_dependencies(db, known.series.id)[verification_key] == results.conditions;
        if (identity.kernel == 0 || is_same_run) {
            identity = {store::latest_of_version(db, known.series.kernel).kernel.code,
                        is_same_run ? known.series.problem : region.problem, known.series.kernel};
        }
    }
    return identity;
}

} // namespace

void describe_regions(store::Connection& db, const std::string& application,
                      const store::Series& series, Job& job) {
    job.application = queries::application_report(db, series.id);
    const std::vector<queries::RegionSeries> present = queries::regions_of(db, series);
    for (const StoredRegion& region : stored_regions(db, application, series)) {
        const std::int64_t id = region.series.id;
        KnownRegion& known = job.regions.emplace_back(
            region.name, region.is_own ? region.code : "", region.series.problem,
            store::load_dependencies(db, id)[verification_key], store::load_known(db, id),
            store::load_best(db, id));
        const auto own = std::ranges::find(
            present, id, [](const queries::RegionSeries& one) { return one.series.id; });
        if (own != present.end()) {
            known.candidates = cross_round(db, own->stored, region.series, {});
        }
    }
}

void store_regions(store::Connection& db, const std::string& application,
                   const store::Series& series, JobKind kind, const Batch& batch,
                   ApplicationReport& report) {
    const std::vector<StoredRegion> known = stored_regions(db, application, series);
    const std::int64_t platform = db.integer("SELECT platform FROM series WHERE id = ?", series.id);
    for (const RegionResults& results : batch.regions) {
        if (results.position >= report.regions.size() ||
            !report.regions[results.position].kernel.starts_with(region_prefix(application))) {
            throw InputError("regions: each must be in the report, under its application's name");
        }
        RegionReport& region = report.regions[results.position];
        const RegionIdentity identity = identity_of_region(db, series, known, region, results);
        // Its name follows its lines, and its results follow its code.
        db.run("UPDATE OR IGNORE kernels SET name = ?1 WHERE id = ?2 AND name <> ?1", region.kernel,
               identity.kernel);
        const store::StoredKernel stored =
            store::store_kernel(db, regions::region_package(region.kernel, identity.code,
                                                            identity.problem, results.parameters));
        region.version = stored.version;
        region.problem = identity.problem;

        const store::Series own =
            store::load_series(db, store::ensure_series(db, stored.id, region.problem, platform));
        RunContext context = batch.context;
        context.erase(plans_key);
        context[code_key] = results.code;
        context[verification_key] = results.conditions;
        store::add_measurements(db, own.id, results.measurements, context);
        if (!results.round.empty()) {
            store_round(db, stored, own, kind, results.round, context,
                        space::preferred_settings(stored.kernel));
        }
        store::count_visited(db, own.id);
        db.run("UPDATE series SET space = ? WHERE id = ?", results.space, own.id);
    }
}

bool has_unpaired_regions(store::Connection& db, const store::Series& series) {
    return std::ranges::any_of(
        queries::regions_of(db, series), [&](const queries::RegionSeries& region) {
            return !cross_round(db, region.stored, region.series, {}).empty();
        });
}

} // namespace crosstune::scheduler
