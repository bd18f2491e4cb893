#include "server/upkeep/withdraw_import.hpp"

#include "schema/measurement.hpp"
#include "server/imports/import_log.hpp"
#include "server/imports/inactive_rows.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "server/store/audit.hpp"
#include "server/upkeep/withdraw.hpp"
#include "system/dates.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::upkeep {
namespace {

void check_owner(const ImportEntry& import, const store::Bearer& who) {
    if (!who.is_admin && import.imported_by != who.name) {
        throw Forbidden(fmt::format("import {} is not yours; an admin can withdraw it", import.id));
    }
    for (const std::string& kernel : import.kernels) {
        scheduler::check_kernel(who, kernel);
    }
}

void take_out(store::Connection& db, const imports::IdRanges& ids, Withdrawal& report,
              std::int64_t now_ms) {
    imports::InactiveRows inactive(db);
    for (const auto& [first, last] : ids.runs()) {
        db.run("UPDATE inactive_measurements SET withdrawal = ? "
               "WHERE id BETWEEN ? AND ? AND withdrawal IS NULL",
               report.id, first, last);
        const std::vector<std::int64_t> imported = db.integers(R"(
            SELECT m.id FROM measurements m CROSS JOIN series s ON s.id = m.series
            CROSS JOIN kernels k ON k.id = s.kernel WHERE m.id BETWEEN ? AND ? AND k.version = ?)",
                                                               first, last, imported_version);
        for (const std::int64_t id : imported) {
            inactive.take_out(id, report.id);
        }
        report.measurements += std::ssize(imported);
        withdraw_merged(db, first, last, report, now_ms);
    }
    std::ranges::move(inactive.finish(now_ms), std::back_inserter(report.changed_bests));
}

} // namespace

Withdrawal withdraw_import(store::Connection& db, const ImportWithdrawRequest& request,
                           const store::Bearer& who, std::int64_t now_ms) {
    const ImportEntry import = imports::find_import(db, request.import);
    check_owner(import, who);
    Withdrawal report{.until = timestamp_text(now_ms),
                      .reason = request.reason,
                      .withdrawn_by = who.name,
                      .import = import.id,
                      .file = import.file};
    db.run("SAVEPOINT trial");
    report.id = db.integer("INSERT INTO withdrawals (node, until_ms, reason, withdrawn_by, import) "
                           "VALUES ('', ?, ?, ?, ?) RETURNING id",
                           now_ms, request.reason, who.name, import.id);
    store::record_action(
        db, who, now_ms,
        fmt::format("made withdrawal {} of import {} ({})", report.id, import.id, import.file));
    take_out(db, imports::ids_only_of_import(db, import.id), report, now_ms);
    if (request.dry_run) {
        db.run("ROLLBACK TO trial");
        report.id = 0;
    }
    db.run("RELEASE trial");
    return report;
}

} // namespace crosstune::upkeep
