#include "server/routes/route.hpp"
#include "server/upkeep/backup.hpp"
#include "server/upkeep/integrity.hpp"
#include "server/upkeep/prune.hpp"
#include "server/upkeep/withdraw.hpp"
#include "server/upkeep/withdraw_import.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

namespace crosstune::routes {
namespace {

/// The caller does not choose the place, so a token gives no way to write elsewhere.
Response make_backup(Call& call) {
    const std::filesystem::path& file = call.database.file();
    return {.body = encode(upkeep::back_up(file, upkeep::next_backup_file(file)))};
}

Response integrity(Call& call) { return call.read_json(upkeep::check_integrity); }

Response make_pruning(Call& call) {
    return {.body = encode(upkeep::prune(call.database, decode<PruneRequest>(call.body), call.who,
                                         call.moment.now_ms))};
}

Response make_withdrawal(Call& call) {
    call.jobs_changed = call.results_changed = true;
    return {.body = encode(upkeep::withdraw(call.database, decode<WithdrawRequest>(call.body),
                                            call.who, call.moment.now_ms))};
}

Response make_import_withdrawal(Call& call) {
    const auto request = decode<ImportWithdrawRequest>(call.body);
    call.jobs_changed = call.results_changed = true;
    return call.write_json(upkeep::withdraw_import, request, call.who, call.moment.now_ms);
}

Response withdrawals(Call& call) { return call.read_json(upkeep::list_withdrawals); }

Response undo(Call& call) {
    const auto id = parse_integer(call.id);
    if (!id) {
        throw NotFound("there is no withdrawal \"" + call.id + "\"; its id is a number");
    }
    call.jobs_changed = call.results_changed = true;
    return call.write_json([&](store::Connection& db) {
        call.record(db, "undid withdrawal " + call.id);
        return upkeep::undo_withdrawal(db, *id, call.moment.now_ms);
    });
}

} // namespace

std::vector<Route> upkeep_routes() {
    return {{"POST", "/v1/backups", Access::admin, make_backup},
            {"GET", "/v1/integrity", Access::admin, integrity},
            {"POST", "/v1/prunings", Access::admin, make_pruning},
            {"POST", "/v1/withdrawals", Access::admin, make_withdrawal},
            {"POST", "/v1/import-withdrawals", Access::submitter, make_import_withdrawal},
            {"GET", "/v1/withdrawals", Access::reader, withdrawals},
            {"DELETE", "/v1/withdrawals/{id}", Access::admin, undo}};
}

} // namespace crosstune::routes
