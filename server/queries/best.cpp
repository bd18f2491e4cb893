#include "server/queries/best.hpp"

#include "schema/metric_names.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

namespace crosstune {

std::string verified_by(const StoredKernel& stored) {
    return stored.is_imported() ? "unknown" : to_text(stored.kernel.answer);
}

std::optional<Settings> default_of(const StoredKernel& stored, const Series& series) {
    try {
        const Kernel& there = kernel_on(stored.kernel, series.platform.backend);
        return stored.is_imported() ? std::nullopt
                                    : std::optional(default_settings(there, series.problem));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<Settings> measured_default(const StoredKernel& stored, const Series& series) {
    const auto usual = default_of(stored, series);
    return usual ? std::optional(
                       representative(stored.kernel, series.problem, series.platform, *usual))
                 : std::nullopt;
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
    if (!has_sound_best(stored.kernel, problem, results)) {
        return std::nullopt;
    }
    const auto baseline = measured_default(stored.kernel, problem, results.platform);
    const auto with_default = baseline ? results.pairing(*baseline) : std::nullopt;
    const auto pair = with_default ? with_default : results.pairing(*results.best);
    if (!pair) {
        return std::nullopt;
    }
    BestReport report;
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
    std::optional<BestReport> report = results_of(db, stored, series)->best_figures();
    if (report) {
        report->kernel = stored.kernel.name;
        report->version = stored.version;
        report->platform = series.platform.name;
        report->problem = series.problem;
        report->match = Match::exact;
        report->verified_by = verified_by(stored);
    }
    return report;
}

} // namespace crosstune
