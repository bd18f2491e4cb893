#include "schema/json/json_mapping.hpp"
#include "schema/reports/upkeep.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(BackupReport, file, bytes, measurements, set_aside)
CROSSTUNE_FIELDS(IntegrityReport, sound, measurements, faults)
CROSSTUNE_FIELDS(PruneRequest, before, kernel, dry_run, after)
CROSSTUNE_FIELDS(PruneReport, before, removed, busy, next)
CROSSTUNE_FIELDS(WithdrawRequest, node, platform, since, until, reason, dry_run)
CROSSTUNE_FIELDS(ImportWithdrawRequest, import, reason, dry_run)
CROSSTUNE_FIELDS(ChangedBest, kernel, version, problem, platform, was, now)
CROSSTUNE_FIELDS(Withdrawal, id, node, platform, since, until, reason, withdrawn_by, measurements,
                 changed_bests, import, file)
CROSSTUNE_FIELDS(ImportEntry, id, file, kernels, platforms, measurements, imported_at, imported_by)
CROSSTUNE_FIELDS(WithdrawalsReport, withdrawals, imports)

// A misspelt "dry_run" must not be taken for leave to go ahead.
template <>
PruneRequest Mapping<PruneRequest>::read(const Json& json) {
    return detail::read_known_fields<PruneRequest>(json);
}

template <>
WithdrawRequest Mapping<WithdrawRequest>::read(const Json& json) {
    return detail::read_known_fields<WithdrawRequest>(json);
}

template <>
ImportWithdrawRequest Mapping<ImportWithdrawRequest>::read(const Json& json) {
    return detail::read_known_fields<ImportWithdrawRequest>(json);
}

CROSSTUNE_WIRE(BackupReport)
CROSSTUNE_WIRE(IntegrityReport)
CROSSTUNE_WIRE(PruneRequest)
CROSSTUNE_WIRE(PruneReport)
CROSSTUNE_WIRE(WithdrawRequest)
CROSSTUNE_WIRE(ImportWithdrawRequest)
CROSSTUNE_WIRE(Withdrawal)
CROSSTUNE_WIRE(WithdrawalsReport)

} // namespace crosstune
