#include "server/queries/best.hpp"

#include "schema/metric_names.hpp"
#include "schema/json/wire.hpp"
#include "server/imports/imported_series.hpp"
#include "server/queries/conversion.hpp"
#include "server/queries/rechecks.hpp"
#include "server/store/dependencies.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

namespace crosstune {
namespace {

constexpr std::size_t most_listed_files = 200;

BestReport heading(const StoredKernel& stored, const Problem& problem,
                   const std::string& platform) {
    return {.kernel = stored.kernel.name,
            .version = stored.version,
            .platform = platform,
            .problem = problem,
            .verified_by = verified_by(stored)};
}

} // namespace

std::string verified_by(const StoredKernel& stored) {
    return stored.is_imported() ? "unknown" : to_text(stored.kernel.answer);
}

std::optional<Settings> measured_default(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform) {
    try {
        const Kernel& there = kernel_on(kernel, platform.backend);
        return representative(there, problem, platform, default_settings(there, problem));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<BestReport> exact_best(const StoredKernel& stored, const Problem& problem,
                                     const PlatformResults& results) {
    if (!results.best || !has_sound_best(stored.kernel, problem, results)) {
        return std::nullopt;
    }
    const auto baseline = measured_default(stored.kernel, problem, results.platform);
    const auto with_default = baseline ? results.pairing(*baseline) : std::nullopt;
    const auto pair = with_default ? with_default : results.pairing(*results.best);
    if (!pair) {
        return std::nullopt;
    }
    BestReport report = heading(stored, problem, results.platform.name);
    report.match = Match::exact;
    report.settings = pair->best->settings;
    report.time_ns = median(pair->best->samples_ns);
    report.time_interval_ns = median_interval(pair->best->samples_ns);
    report.near_ties = results.near_ties();
    report.measured_at = timestamp_text(pair->best->measured_at_ms);
    report.disturbed_samples = disturbed_samples_of(*pair->best);
    if (with_default) {
        report.default_time_ns = median(pair->other->samples_ns);
        report.gain = pair->gain().value;
        report.gain_interval = pair->gain().interval;
    }
    return report;
}

std::optional<BestReport> best_of(Connection& db, const StoredKernel& stored,
                                  const Series& series) {
    if (!stored.is_imported()) {
        const PlatformResults results = load_results(db, series);
        auto best = exact_best(stored, series.problem, results);
        if (best) {
            best->conversion = conversion_of(db, series, results, *best);
            best->recheck = latest_recheck(db, series.id);
            best->stale = best->recheck && !best->recheck->checked_at;
            for (const auto& [key, version] : load_dependencies(db, series.id)) {
                if (key.starts_with(file_key) && best->node_files.size() < most_listed_files) {
                    best->node_files[key.substr(file_key.size())] = version;
                }
            }
        }
        return best;
    }
    const auto best = imported_best(db, series.id);
    const auto point =
        best ? ImportedPoints(db, series).find(encode(best->settings)) : std::nullopt;
    if (!best || !point) {
        return std::nullopt;
    }
    BestReport report = heading(stored, series.problem, series.platform.name);
    report.match = Match::exact;
    report.settings = best->settings;
    report.time_ns = best->time_ns;
    report.near_ties = best->near_ties;
    if (point->spread) {
        report.time_interval_ns =
            Interval{point->time_ns * point->spread->low, point->time_ns * point->spread->high};
    }
    if (point->measured_at_ms != 0) {
        report.measured_at = timestamp_text(point->measured_at_ms);
    }
    return report;
}

} // namespace crosstune
