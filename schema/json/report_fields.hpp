// The field lists of reports, and of the requests that ask for them.
#pragma once

#include "schema/json/client_fields.hpp"
#include "schema/json/protocol_fields.hpp"
#include "schema/reports/advice.hpp"
#include "schema/reports/efficiency.hpp"
#include "schema/reports/explanation.hpp"
#include "schema/reports/fleet.hpp"
#include "schema/reports/imports.hpp"
#include "schema/reports/profile.hpp"
#include "schema/reports/summary.hpp"
#include "schema/reports/tokens.hpp"
#include "schema/reports/upkeep.hpp"

namespace crosstune::inline schema {

#define CROSSTUNE_BEST_FIELDS                                                                      \
    kernel, version, platform, problem, match, settings, time_ns, time_interval_ns,                \
        default_time_ns, gain, gain_interval, near_ties, verified_by, measured_at, conversion,     \
        stale, recheck, disturbed_samples, node_files, application, front
#define CROSSTUNE_HEADING_FIELDS                                                                   \
    kernel, version, problem, threshold, without_best, missing, can_measure

CROSSTUNE_FIELDS(Recheck, kernel, version, problem, platform, changes, noticed_at, checked_at,
                 earlier_time_ns, time_ns, slowdown)
CROSSTUNE_FIELDS(BestReport, CROSSTUNE_BEST_FIELDS)
CROSSTUNE_FIELDS(RegionLoss, kernel, problem, efficiency, added_time)
CROSSTUNE_FIELDS(Cell, source, destination, status, efficiency, raw_efficiency, interval,
                 near_tie_range, settings, dropped, defaulted, equivalent, reason, source_searched,
                 destination_searched, kernels, regions, no_loss_found)
CROSSTUNE_FIELDS(CompareResult, platform, problem, verdict, fails, CROSSTUNE_COMPARISON_FIELDS)
CROSSTUNE_FIELDS(CompareReport, old_kernel, new_kernel, results, errors)
CROSSTUNE_FIELDS(KernelScore, score, scored_cells, cells)
CROSSTUNE_FIELDS(MatrixReport, kernel, version, problem, platforms, without_best, bests,
                 best_time_ns, cells, by_destination, by_source, score, scored_cells, by_kernel)
CROSSTUNE_FIELDS(KernelEntry, name, application, version, language, submitted_at, versions, problem,
                 problems, earlier_problems, measurements, manifest_sha256)
CROSSTUNE_FIELDS(KernelsReport, kernels, suite)
CROSSTUNE_FIELDS(PlatformEntry, CROSSTUNE_PLATFORM_FIELDS, agents)
CROSSTUNE_FIELDS(PlatformsReport, platforms)
CROSSTUNE_FIELDS(AgentEntry, node, platforms, seen_at, label)
CROSSTUNE_FIELDS(SweepsReport, sweeps)
CROSSTUNE_FIELDS(StatusReport, agents, sweeps, measurements, rechecks)
CROSSTUNE_FIELDS(ErrorReport, type, title, status, detail)

CROSSTUNE_FIELDS(FilledLines, environment, build, run)
CROSSTUNE_FIELDS(LookUpReport, CROSSTUNE_BEST_FIELDS, CROSSTUNE_PROVENANCE_FIELDS, command)
CROSSTUNE_STRICT_FIELDS(LookUpRequest, kernel, platform, problem, backend, device, limits, manifest,
                        within)
CROSSTUNE_STRICT_FIELDS(LookUpBatch, questions)
CROSSTUNE_FIELDS(LookUpResult, best, error)
CROSSTUNE_FIELDS(LookUpResults, answers)
CROSSTUNE_FIELDS(OpenMiss, kernel, version, superseded, problem, platform, platform_known, reports,
                 reported_at)
CROSSTUNE_FIELDS(OpenMisses, misses)

CROSSTUNE_STRICT_FIELDS(ProfileRequest, kernel, bundle, problem, platforms, settings, vary, metrics)
CROSSTUNE_FIELDS(Profile, platform, label, settings, status, message, time_ns, counts, unavailable,
                 bytes, flops, roofline_time_ns)
CROSSTUNE_FIELDS(ProfileReport, kernel, version, problem, metrics, profiles)

CROSSTUNE_FIELDS(Wanted, platform, settings)
CROSSTUNE_FIELDS(Cause, parameter, source_value, destination_value, loss, pairs)
CROSSTUNE_FIELDS(Alternative, settings, source_efficiency, efficiency)
CROSSTUNE_FIELDS(Move, destination, action, efficiency, expected_loss, near_tie, destination_best,
                 causes)
CROSSTUNE_FIELDS(AdviceReport, source, settings, moves, CROSSTUNE_HEADING_FIELDS)
CROSSTUNE_FIELDS(PortableChoice, settings, efficiency, mean, worst, unconfirmed)
CROSSTUNE_FIELDS(CoverEntry, settings, efficiency)
CROSSTUNE_FIELDS(PortableReport, platforms, candidates, by_mean, by_worst_case, cover,
                 cover_is_minimal, CROSSTUNE_HEADING_FIELDS)
CROSSTUNE_STRICT_FIELDS(MeasureRequest, kernel, problem, wanted, only_if_valid)

CROSSTUNE_FIELDS(ValueOutcome, value, points, failed, best_efficiency)
CROSSTUNE_FIELDS(ParameterEffect, name, importance, distinct_values, values)
CROSSTUNE_FIELDS(PlatformExplanation, platform, points, failed, exact, fit, reason, parameters)
CROSSTUNE_FIELDS(ExplanationReport, kernel, version, problem, platforms)

CROSSTUNE_FIELDS(MeasurementEntry, id, platform, settings, status, time_ns, samples_ns, message,
                 metrics, round, context, measured_at, outdated)
CROSSTUNE_STRICT_FIELDS(ParameterLimit, values, low, high)
CROSSTUNE_FIELDS(MeasurementPage, total, next, measurements)
CROSSTUNE_FIELDS(BestSummary, settings, time_ns, default_time_ns, gain, gain_interval, metrics,
                 default_metrics, stale, doubtful, limited)
CROSSTUNE_FIELDS(Improvement, evaluation, time_ns)
CROSSTUNE_FIELDS(SampledPoint, values, status, time_ns)
CROSSTUNE_FIELDS(FailureGroup, status, message, points, settings)
CROSSTUNE_FIELDS(PlatformSummary, platform, points, all_points, space, varied, counts, best,
                 histogram, median_time_ns, improvements, sample, failures)
CROSSTUNE_FIELDS(SummaryReport, kernel, version, problem, parameters, values, platforms)
CROSSTUNE_FIELDS(HeatMapBand, first, last)
CROSSTUNE_FIELDS(HeatMapCell, platform, x, y, points, failed, time_ns, efficiency)
CROSSTUNE_FIELDS(HeatMap, x, y, cells)
CROSSTUNE_FIELDS(VersionBest, platform, settings, time_ns, time_interval_ns)
CROSSTUNE_FIELDS(VersionResults, version, submitted_at, bests)
CROSSTUNE_FIELDS(HistoryReport, kernel, problem, versions)
CROSSTUNE_FIELDS(Rate, kernel, application, problem, platform, device, time_ns, bytes, flops,
                 roofline_time_ns)
CROSSTUNE_FIELDS(RatesReport, rates)

CROSSTUNE_FIELDS(LiveAgent, node, platforms, seen_at, jobs, label, kernels)
CROSSTUNE_FIELDS(AgentsReport, agents)
CROSSTUNE_FIELDS(OpenJob, id, kind, state, kernel, version, problem, platform, sweeps, node, served)
CROSSTUNE_FIELDS(QueueReport, total, jobs)
CROSSTUNE_FIELDS(Revision, results, work, read_only)
CROSSTUNE_FIELDS(HealthReport, status)

CROSSTUNE_FIELDS(Coverage, supported, platforms)
CROSSTUNE_FIELDS(Means, score, harmonic, coverage)
CROSSTUNE_FIELDS(ImplementationScore, name, problem, score, harmonic, coverage, efficiency,
                 by_class)
CROSSTUNE_FIELDS(ScoreReport, baseline, platforms, implementations, without_baseline,
                 device_classes)
CROSSTUNE_FIELDS(RooflineReport, devices)
CROSSTUNE_FIELDS(RecordEntry, device, kernel, version, platform, time_ns, since)
CROSSTUNE_FIELDS(EfficiencyReport, application, problem, baseline, platforms, implementations,
                 without_baseline, device_classes, records)

/// Its JSON has the matrix's keys at the top level.
CROSSTUNE_FIELD_LIST(PortabilityScore, /*is_strict=*/false, /*unlisted=*/1, name, problem, harmonic)
void write_portability_score(const Mapping& mapping, const void* from, std::string& text);
void read_portability_score(const Mapping& mapping, const Json& json, void* to);
constexpr Mapping customised(Tag<PortabilityScore> /*tag*/, Mapping mapping) {
    mapping.write = write_portability_score;
    mapping.read = read_portability_score;
    return mapping;
}

CROSSTUNE_FIELDS(PortabilityReport, baseline, implementations)

CROSSTUNE_FIELDS(ColumnUse, name, role)
CROSSTUNE_FIELDS(ImportedSeries, kernel, problem, platform, imported)
CROSSTUNE_FIELDS(ImportedFile, file, format, imported, known, series, warnings, columns, id)
CROSSTUNE_FIELDS(ImportReport, imported, files, errors)

CROSSTUNE_STRICT_FIELDS(TokenRequest, name, role, kernels)
CROSSTUNE_FIELDS(TokenEntry, id, name, role, kernels, created_at)
CROSSTUNE_FIELDS(NewToken, id, name, role, kernels, created_at, token)
CROSSTUNE_FIELDS(TokensReport, tokens)
CROSSTUNE_FIELDS(AuditEntry, id, at, who, token, action)
CROSSTUNE_FIELDS(AuditReport, entries)

CROSSTUNE_FIELDS(BackupReport, file, bytes, measurements, set_aside)
CROSSTUNE_FIELDS(IntegrityReport, sound, measurements, faults)
CROSSTUNE_STRICT_FIELDS(PruneRequest, before, kernel, dry_run, after)
CROSSTUNE_FIELDS(PruneReport, before, removed, busy, next)
CROSSTUNE_STRICT_FIELDS(WithdrawRequest, node, platform, since, until, reason, dry_run)
CROSSTUNE_STRICT_FIELDS(ImportWithdrawRequest, import, reason, dry_run)
CROSSTUNE_FIELDS(ChangedBest, kernel, version, problem, platform, was, now)
CROSSTUNE_FIELDS(Withdrawal, id, node, platform, since, until, reason, withdrawn_by, measurements,
                 changed_bests, import, file)
CROSSTUNE_FIELDS(ImportEntry, id, file, kernels, platforms, measurements, imported_at, imported_by)
CROSSTUNE_FIELDS(WithdrawalsReport, withdrawals, imports)

} // namespace crosstune::inline schema
