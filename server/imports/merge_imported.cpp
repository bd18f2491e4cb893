#include "server/imports/merge_imported.hpp"

#include "server/imports/import.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/queries/results/result_rows.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::imports {
namespace {

void check_row(const exchange::ResultRow& row) {
    const bool has_figures =
        row.status != Status::ok || (statistics::is_valid_time(row.cost()) &&
                                     (row.time_ns == 0 || statistics::is_valid_time(row.time_ns)));
    if (!has_figures || !std::ranges::all_of(row.samples_ns, statistics::is_valid_time)) {
        throw InputError(
            fmt::format("the imported result of {} for {} has a figure that is not above 0",
                        to_text(row.settings), row.kernel));
    }
}

/// A merge takes no option that could settle it, and must not fail for what the nodes measured.
bool is_ranked_otherwise(store::Connection& db, store::Connection& foreign,
                         const store::StoredKernel& theirs) {
    const auto there = queries::imported_objective(foreign, theirs.id);
    const auto here = queries::imported_objective(
        db, db.integer("SELECT id FROM kernels WHERE name = ? AND version = ?", theirs.kernel.name,
                       imported_version));
    return there && here && !queries::is_same_objective(*there, *here);
}

} // namespace

IdRanges merge_imported(store::Connection& db, store::Connection& foreign, ImportedFile& report,
                        std::int64_t now_ms) {
    IdRanges ids;
    store::Rows kernels = foreign.query(R"(
        SELECT id, iif(application = name, '', application) FROM kernels WHERE version = ?
        ORDER BY id)",
                                        imported_version);
    while (kernels.next()) {
        const store::StoredKernel theirs = store::latest_of_version(foreign, kernels.integer(0));
        if (is_ranked_otherwise(db, foreign, theirs)) {
            report.warnings.push_back(fmt::format(
                "{}@{} is left out, since it has another objective here; export it there, and "
                "import that with its own --kernel NAME",
                theirs.kernel.name, imported_version));
            continue;
        }
        Importer importer(db, {.file = report.file, .application = kernels.text(1)});
        for (const std::int64_t series :
             foreign.integers("SELECT id FROM series WHERE kernel = ? ORDER BY id", theirs.id)) {
            queries::for_each_result(foreign, theirs, store::load_series(foreign, series),
                                     [&importer](const exchange::ResultRow& row) {
                                         check_row(row);
                                         importer.add(row);
                                     });
        }
        const IdRanges own = importer.finish(report, now_ms);
        for (const auto& [first, last] : own.runs()) {
            ids.add(first, last);
        }
    }
    return ids;
}

} // namespace crosstune::imports
