// The field lists of sweeps, and of what agents and the server say to each other.
#pragma once

#include "schema/json/json_mapping.hpp"
#include "schema/json/range_fields.hpp"
#include "schema/protocol/job_file.hpp"
#include "schema/protocol/node_kinds.hpp"

namespace crosstune::inline schema {

#define CROSSTUNE_PROGRESS_FIELDS                                                                  \
    counts, reused, compiled, planned, space, failures, phase, fastest_ns, seconds_left,           \
        learned_from, stalled, warnings, application, comparison
#define CROSSTUNE_COMPARISON_FIELDS                                                                \
    ratio, interval, old_time_ns, new_time_ns, old_settings, new_settings, old_samples_ns,         \
        new_samples_ns
#define CROSSTUNE_PLATFORM_FIELDS                                                                  \
    name, backend, device, compiler, compiler_major, target, flags, cores, label, memory_bytes,    \
        stated_class

CROSSTUNE_FIELDS(Platform, CROSSTUNE_PLATFORM_FIELDS)
CROSSTUNE_FIELDS(Limit, seconds, compiling)
CROSSTUNE_FIELDS(Interval, low, high)
CROSSTUNE_FIELDS(Measurement, settings, status, samples_ns, message, limit, load, measured_at_ms,
                 metrics)

/// Its files' contents are in base64.
CROSSTUNE_STRICT_FIELDS(Bundle, manifest, files)
void write_bundle(const Mapping& mapping, const void* from, std::string& text);
void read_bundle(const Mapping& mapping, const Json& json, void* to);
constexpr Mapping customised(Tag<Bundle> /*tag*/, Mapping mapping) {
    mapping.write = write_bundle;
    mapping.read = read_bundle;
    return mapping;
}

/// It is a bare number.
CROSSTUNE_FIELDS(SettingsCount, value)
void write_count(const Mapping& mapping, const void* from, std::string& text);
void read_count(const Mapping& mapping, const Json& json, void* to);
constexpr Mapping customised(Tag<SettingsCount> /*tag*/, Mapping mapping) {
    mapping.write = write_count;
    mapping.read = read_count;
    mapping.kind = Mapping::Kind::number;
    return mapping;
}

CROSSTUNE_FIELDS(Budget, evaluations, seconds)
CROSSTUNE_FIELDS(SearchOptions, strategy, budget, seed, retry_failed, only, patience, cold, against,
                 range)
CROSSTUNE_STRICT_FIELDS(SweepRequest, kernel, bundle, problems, platforms, strategy, budget, seed,
                        retry_failed, only, patience, cold, node_kinds, against, range,
                        keeps_latest)
CROSSTUNE_FIELDS(Failure, settings, status, message)
CROSSTUNE_FIELDS(RegionReport, kernel, version, problem, model, calls, share, settings, changed,
                 gain, gain_interval, reason)
CROSSTUNE_FIELDS(ApplicationReport, regions, minor_regions, minor_share, tuning_runs, timing_runs,
                 kept, verdict, gain, gain_interval)
CROSSTUNE_FIELDS(VersionComparison, CROSSTUNE_COMPARISON_FIELDS)
CROSSTUNE_FIELDS(Progress, CROSSTUNE_PROGRESS_FIELDS)
CROSSTUNE_FIELDS(ConversionCost, time_ns, row_major_time_ns, pays_after_calls, row_major_settings)
CROSSTUNE_FIELDS(FrontPoint, settings, time_ns, energy_j)
CROSSTUNE_FIELDS(EarlierBest, version, time_ns)
CROSSTUNE_FIELDS(SweepResult, platform, problem, state, error, settings, time_ns, default_time_ns,
                 gain, gain_interval, bytes_per_second, flops_per_second, objective,
                 objective_value, conversion, seconds_spent, changed, earlier, front,
                 CROSSTUNE_PROGRESS_FIELDS)
CROSSTUNE_FIELDS(NodeKind, label, arrived, platforms, pending, note, noted_at, error)
CROSSTUNE_FIELDS(SweepReport, id, kernel, version, verified_by, state, submitted_at, submitted_by,
                 results, cross_applying, unserved, warnings, node_kinds, ranges)

CROSSTUNE_FIELDS(Greeting, protocol)
CROSSTUNE_FIELDS(Hello, protocol, agent, node, platforms, label, kernels, software)
CROSSTUNE_FIELDS(Welcome, database, lease_s, protocol, libraries)
CROSSTUNE_FIELDS(LeaseRequest, platforms, sweep)
CROSSTUNE_FIELDS(Known, settings, status, time_ns, message, limit, settled, power_w, measured_ns)
CROSSTUNE_FIELDS(History::Row, values, time_ns, power_w)
CROSSTUNE_FIELDS(History, name, parameters, rows)
CROSSTUNE_FIELDS(Share, wave, index, of, budget)
CROSSTUNE_FIELDS(KnownRegion, kernel, code, problem, conditions, known, best, candidates)
CROSSTUNE_FIELDS(RegionResults, position, code, has_own_problem, parameters, conditions, space,
                 measurements, round)
CROSSTUNE_FIELDS(Rival, bundle, settings)
CROSSTUNE_FIELDS(Job, lease, kind, kernel, bundle, problem, platform, search, known, best,
                 candidates, histories, judged_by, share, agents, waves, spent_s, metrics,
                 dependencies, is_stale, regions, application, rival, batch_s)
CROSSTUNE_FIELDS(Heartbeat, leases)
CROSSTUNE_FIELDS(HeartbeatReply, revoked)
CROSSTUNE_FIELDS(Batch, lease, number, context, measurements, round, progress, end, error, shares,
                 spent_s, incumbent, confirmation, regions)

CROSSTUNE_FIELDS(NodeKindNote, note, error)
CROSSTUNE_FIELDS(NodeKindReport, sweeps, open, pending, progress, agents, platforms)
CROSSTUNE_FIELDS(CarriedRun, context, round, winner, measurements)
CROSSTUNE_FIELDS(CarriedSeries, bundle, problem, platform, runs)
CROSSTUNE_FIELDS(CarriedJob, kind, sweep, bundle, version, problem, platform, label, wanted, search,
                 requested)

CROSSTUNE_STRICT_FIELDS(JobFile, crosstune_jobs, origin, jobs, bundles, known)
void read_job_file(const Mapping& mapping, const Json& json, void* to);
constexpr Mapping customised(Tag<JobFile> /*tag*/, Mapping mapping) {
    mapping.read = read_job_file;
    return mapping;
}

CROSSTUNE_FIELDS(TakenJobs, sweeps, left)

} // namespace crosstune::inline schema
