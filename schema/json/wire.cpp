#include "schema/json/json_mapping.hpp"
#include "schema/protocol/job_file.hpp"
#include "schema/reports/look_up.hpp"
#include "schema/protocol/node_kinds.hpp"
#include "schema/reports/profile.hpp"

#include <openssl/evp.h>
#include "schema/json/interval_fields.hpp"

namespace crosstune {
namespace {

std::string to_base64(const std::string& bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                    reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
    return text;
}

std::string from_base64(std::string text, const std::string& path) {
    // Most encoders wrap their lines.
    std::erase_if(text, [](char c) { return c == '\n' || c == '\r' || c == ' ' || c == '\t'; });
    std::string bytes(text.size() / 4 * 3 + 3, '\0');
    const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                     reinterpret_cast<const unsigned char*>(text.data()),
                                     static_cast<int>(text.size()));
    const int padding = text.ends_with("==") ? 2 : text.ends_with("=") ? 1 : 0;
    if (size < padding || text.find('=') < text.size() - padding) {
        throw InputError("files: " + path + ": the content is not base64");
    }
    bytes.resize(size - padding);
    return bytes;
}

} // namespace

#define CROSSTUNE_PROGRESS_FIELDS                                                                  \
    counts, reused, compiled, planned, space, failures, phase, fastest_ns, seconds_left,           \
        learned_from, stalled, warnings
#define CROSSTUNE_PLATFORM_FIELDS                                                                  \
    name, backend, device, compiler, compiler_major, target, flags, cores, label, memory_bytes,    \
        stated_class
#define CROSSTUNE_BEST_FIELDS                                                                      \
    kernel, version, platform, problem, match, settings, time_ns, time_interval_ns,                \
        default_time_ns, gain, gain_interval, near_ties, verified_by, measured_at, conversion,     \
        stale, recheck, disturbed_samples, node_files

CROSSTUNE_FIELDS(Platform, CROSSTUNE_PLATFORM_FIELDS)
CROSSTUNE_FIELDS(Limit, seconds, compiling)
CROSSTUNE_FIELDS(Measurement, settings, status, samples_ns, message, limit, load, measured_at_ms,
                 metrics)
CROSSTUNE_FIELDS(Bundle, manifest, files)

CROSSTUNE_FIELDS(Budget, evaluations, seconds)
CROSSTUNE_FIELDS(SearchOptions, strategy, budget, seed, retry_failed, only, patience, cold)
CROSSTUNE_FIELDS(ProfileRequest, kernel, bundle, problem, platforms, settings, vary, metrics)
CROSSTUNE_FIELDS(Profile, platform, label, settings, status, message, time_ns, counts, unavailable,
                 bytes, flops, roofline_time_ns)
CROSSTUNE_FIELDS(ProfileReport, kernel, version, problem, metrics, profiles)
CROSSTUNE_FIELDS(SweepRequest, kernel, bundle, problems, platforms, strategy, budget, seed,
                 retry_failed, only, patience, cold, node_kinds)
CROSSTUNE_FIELDS(Failure, settings, status, message)
CROSSTUNE_FIELDS(Progress, CROSSTUNE_PROGRESS_FIELDS)
CROSSTUNE_FIELDS(ConversionCost, time_ns, row_major_time_ns, pays_after_calls)
CROSSTUNE_FIELDS(SweepResult, platform, problem, state, error, settings, time_ns, default_time_ns,
                 gain, gain_interval, bytes_per_second, flops_per_second, objective,
                 objective_value, conversion, CROSSTUNE_PROGRESS_FIELDS)
CROSSTUNE_FIELDS(NodeKind, label, arrived, platforms, pending, note, noted_at, error)
CROSSTUNE_FIELDS(SweepReport, id, kernel, version, verified_by, state, submitted_at, submitted_by,
                 results, cross_applying, unserved, warnings, node_kinds)

CROSSTUNE_FIELDS(Greeting, protocol)
CROSSTUNE_FIELDS(Hello, protocol, agent, node, platforms, label, kernels, software)
CROSSTUNE_FIELDS(Welcome, database, lease_s, protocol, libraries)
CROSSTUNE_FIELDS(LeaseRequest, platforms, sweep)
CROSSTUNE_FIELDS(Known, settings, status, time_ns, message, limit, settled, power_w, measured_ns)
CROSSTUNE_FIELDS(History::Row, values, time_ns, power_w)
CROSSTUNE_FIELDS(History, name, parameters, rows)
CROSSTUNE_FIELDS(Share, wave, index, of, budget)
CROSSTUNE_FIELDS(Job, lease, kind, kernel, bundle, problem, platform, search, known, best,
                 candidates, histories, judged_by, share, agents, waves, spent_s, metrics,
                 dependencies, is_stale)
CROSSTUNE_FIELDS(Heartbeat, leases)
CROSSTUNE_FIELDS(HeartbeatReply, revoked)
CROSSTUNE_FIELDS(Batch, lease, number, context, measurements, round, progress, end, error, shares,
                 spent_s)

CROSSTUNE_FIELDS(NodeKindNote, note, error)
CROSSTUNE_FIELDS(NodeKindReport, sweeps, open, pending, progress, agents, platforms)
CROSSTUNE_FIELDS(CarriedRun, context, round, winner, measurements)
CROSSTUNE_FIELDS(CarriedSeries, bundle, problem, platform, runs)
CROSSTUNE_FIELDS(CarriedJob, kind, sweep, bundle, version, problem, platform, label, wanted, search,
                 requested)
CROSSTUNE_FIELDS(JobFile, crosstune_jobs, origin, jobs, bundles, known)
CROSSTUNE_FIELDS(TakenJobs, sweeps, left)

CROSSTUNE_FIELDS(Recheck, kernel, version, problem, platform, changes, noticed_at, checked_at,
                 earlier_time_ns, time_ns, slowdown)
CROSSTUNE_FIELDS(BestReport, CROSSTUNE_BEST_FIELDS)
CROSSTUNE_FIELDS(LookUpReport, CROSSTUNE_BEST_FIELDS, CROSSTUNE_PROVENANCE_FIELDS)
CROSSTUNE_FIELDS(LookUpRequest, kernel, platform, problem, backend, device, limits, manifest)
CROSSTUNE_FIELDS(LookUpBatch, questions)
CROSSTUNE_FIELDS(LookUpResult, best, error)
CROSSTUNE_FIELDS(LookUpResults, answers)
CROSSTUNE_FIELDS(OpenMiss, kernel, version, superseded, problem, platform, platform_known, reports,
                 reported_at)
CROSSTUNE_FIELDS(OpenMisses, misses)
CROSSTUNE_FIELDS(Cell, source, destination, status, efficiency, raw_efficiency, interval,
                 near_tie_range, settings, dropped, defaulted, equivalent, reason, source_searched,
                 destination_searched, kernels)
CROSSTUNE_FIELDS(KernelScore, score, scored_cells, cells)
CROSSTUNE_FIELDS(MatrixReport, kernel, version, problem, platforms, without_best, bests,
                 best_time_ns, cells, by_destination, by_source, score, scored_cells, by_kernel)
CROSSTUNE_FIELDS(KernelEntry, name, application, version, language, submitted_at, versions,
                 problems, measurements, manifest_sha256)
CROSSTUNE_FIELDS(KernelsReport, kernels, suite)
CROSSTUNE_FIELDS(PlatformEntry, CROSSTUNE_PLATFORM_FIELDS, agents)
CROSSTUNE_FIELDS(PlatformsReport, platforms)
CROSSTUNE_FIELDS(AgentEntry, node, platforms, seen_at, label)
CROSSTUNE_FIELDS(StatusReport, agents, sweeps, measurements, rechecks)
CROSSTUNE_FIELDS(ErrorReport, type, title, status, detail)

template <>
struct Mapping<SettingsCount> {
    static Json write(SettingsCount count) {
        return count.is_exact() ? Json(static_cast<std::int64_t>(count.value))
                                : Json(std::min(count.value, 1e308));
    }
    static SettingsCount read(const Json& json) {
        return {std::max(Mapping<double>::read(json), 0.0)};
    }
};

template <>
struct Mapping<Bundle> {
    static Json write(const Bundle& bundle) {
        Bundle encoded{.manifest = bundle.manifest};
        for (const auto& [path, bytes] : bundle.files) {
            encoded.files[path] = to_base64(bytes);
        }
        return detail::write_fields(encoded);
    }
    static Bundle read(const Json& json) {
        auto bundle = detail::read_known_fields<Bundle>(json);
        for (auto& [path, content] : bundle.files) {
            content = from_base64(std::move(content), path);
        }
        return bundle;
    }
};

template <>
ProfileRequest Mapping<ProfileRequest>::read(const Json& json) {
    return detail::read_known_fields<ProfileRequest>(json);
}

template <>
SweepRequest Mapping<SweepRequest>::read(const Json& json) {
    return detail::read_known_fields<SweepRequest>(json);
}

template <>
LookUpRequest Mapping<LookUpRequest>::read(const Json& json) {
    return detail::read_known_fields<LookUpRequest>(json);
}

template <>
LookUpBatch Mapping<LookUpBatch>::read(const Json& json) {
    return detail::read_known_fields<LookUpBatch>(json);
}

template <>
JobFile Mapping<JobFile>::read(const Json& json) {
    constexpr const char* key = "crosstune_jobs";
    const int format = json.contains(key) ? detail::read_at<int>(json[key], key) : 0;
    if (format < 1) {
        throw InputError("not a job file; `crosstune carry` writes one");
    }
    if (format > job_file_format) {
        throw InputError("the jobs have format " + std::to_string(format) +
                         ", from a newer crosstune; run the same release on both sides");
    }
    return detail::read_known_fields<JobFile>(json);
}

CROSSTUNE_WIRE(Settings)
CROSSTUNE_WIRE(RunContext)
CROSSTUNE_WIRE(Metrics)
CROSSTUNE_WIRE(std::vector<std::string>)
CROSSTUNE_WIRE(Platform)
CROSSTUNE_WIRE(Bundle)
CROSSTUNE_WIRE(SearchOptions)
CROSSTUNE_WIRE(SweepRequest)
CROSSTUNE_WIRE(Progress)
CROSSTUNE_WIRE(SweepReport)
CROSSTUNE_WIRE(ProfileRequest)
CROSSTUNE_WIRE(ProfileReport)
CROSSTUNE_WIRE(Greeting)
CROSSTUNE_WIRE(Hello)
CROSSTUNE_WIRE(Welcome)
CROSSTUNE_WIRE(LeaseRequest)
CROSSTUNE_WIRE(Share)
CROSSTUNE_WIRE(Job)
CROSSTUNE_WIRE(Heartbeat)
CROSSTUNE_WIRE(HeartbeatReply)
CROSSTUNE_WIRE(Batch)
CROSSTUNE_WIRE(NodeKindNote)
CROSSTUNE_WIRE(NodeKindReport)
CROSSTUNE_WIRE(JobFile)
CROSSTUNE_WIRE(TakenJobs)
CROSSTUNE_WIRE(BestReport)
CROSSTUNE_WIRE(LookUpReport)
CROSSTUNE_WIRE(LookUpBatch)
CROSSTUNE_WIRE(LookUpResults)
CROSSTUNE_WIRE(OpenMisses)
CROSSTUNE_WIRE(MatrixReport)
CROSSTUNE_WIRE(KernelsReport)
CROSSTUNE_WIRE(PlatformsReport)
CROSSTUNE_WIRE(StatusReport)
CROSSTUNE_WIRE(ErrorReport)

std::string_view product_version() { return CROSSTUNE_VERSION; }

} // namespace crosstune
