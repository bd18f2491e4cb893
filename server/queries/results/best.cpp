#include "server/queries/results/best.hpp"

#include "schema/json/wire.hpp"
#include "schema/metric_names.hpp"
#include "server/queries/results/series_results.hpp"
#include "system/dates.hpp"
#include "tuner/analysis/conversion.hpp"
#include "tuner/analysis/matrix.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

namespace crosstune::queries {
namespace {

/// Of the fastest variant that converts nothing. The default would be an unfair rival, since the
/// best's other settings gain on it too.
std::optional<std::pair<Settings, double>>
fastest_row_major(store::Connection& db, const store::Series& series,
                  const statistics::PlatformResults& results, double best_ns, std::int64_t last) {
    store::Rows rows = db.query(R"(
        SELECT settings, time_ns / coalesce(json_extract(metrics, '$.slowdown'), 1) AS time
        FROM current_measurements WHERE series = ? AND status = 'ok'
        AND json_extract(metrics, '$.' || ?) = 0 AND id <= ? ORDER BY time)",
                                series.id, std::string(analysis::conversion_metric), last);
    while (rows.next()) {
        const auto settings = decode<Settings>(rows.text(0));
        if (const auto pair = results.pairing(settings)) {
            return std::pair(settings, best_ns * statistics::paired_ratio(pair->other->samples_ns,
                                                                          pair->best->samples_ns)
                                                     .value);
        }
        if (!results.failures.contains(settings)) {
            return std::pair(settings, rows.real(1));
        }
    }
    return std::nullopt;
}

} // namespace

std::string verified_by(const store::StoredKernel& stored) {
    return stored.is_imported() ? "unknown" : to_text(stored.kernel.answer);
}

std::optional<Settings> default_of(const store::StoredKernel& stored, const store::Series& series) {
    try {
        const Kernel& there = kernel_on(stored.kernel, series.platform.backend);
        return stored.is_imported() ? std::nullopt
                                    : std::optional(space::default_settings(there, series.problem));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

std::optional<Settings> measured_default(const store::StoredKernel& stored,
                                         const store::Series& series) {
    return stored.is_imported()
               ? std::nullopt
               : space::measured_default(stored.kernel, series.problem, series.platform);
}

std::optional<BestReport> exact_best(const store::StoredKernel& stored, const Problem& problem,
                                     const statistics::PlatformResults& results) {
    if (!analysis::has_sound_best(stored.kernel, problem, results)) {
        return std::nullopt;
    }
    const auto baseline = space::measured_default(stored.kernel, problem, results.platform);
    const auto with_default = baseline ? results.confirmed_pairing(*baseline) : std::nullopt;
    const auto pair = with_default ? with_default : results.pairing(*results.best);
    if (!pair) {
        return std::nullopt;
    }
    BestReport report;
    report.settings = pair->best->settings;
    report.time_ns = statistics::median(pair->best->samples_ns);
    report.time_interval_ns = statistics::median_interval(pair->best->samples_ns);
    report.near_ties = results.near_ties();
    report.measured_at = timestamp_text(pair->best->measured_at_ms);
    report.disturbed_samples = disturbed_samples_of(*pair->best);
    if (results.costs.needs_power()) {
        report.front = results.front(*report.time_ns, [&](const Settings& settings) {
            return settings == report.settings ||
                   space::in_space(kernel_on(stored.kernel, results.platform.backend), problem,
                                   settings);
        });
    }
    if (with_default) {
        // By the pairs, as the gain is. Under drift the default's own median would disagree.
        report.default_time_ns =
            *report.time_ns *
            statistics::paired_ratio(pair->other->samples_ns, pair->best->samples_ns).value;
        report.gain = pair->gain().value;
        report.gain_interval = pair->gain().interval;
    }
    return report;
}

bool is_doubtful(const BestReport& best, const statistics::PlatformResults& results) {
    const auto pair = results.confirmed_pairing(best.settings);
    return pair && best.disturbed_samples * 4 > std::ssize(pair->best->samples_ns);
}

std::optional<BestReport> best_of(store::Connection& db, const store::StoredKernel& stored,
                                  const store::Series& series) {
    return best_in(*results_of(db, stored, series), stored, series);
}

std::optional<BestReport> best_in(const SeriesResults& results, const store::StoredKernel& stored,
                                  const store::Series& series) {
    std::optional<BestReport> report = results.best_figures();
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

std::optional<ConversionCost> conversion_of(store::Connection& db, const store::Series& series,
                                            const statistics::PlatformResults& results,
                                            const BestReport& best, std::int64_t last) {
    store::Rows rows =
        db.query(R"(
        SELECT json_extract(metrics, '$.' || ?) AS cost FROM measurements
        WHERE series = ? AND settings = ? AND cost > 0 AND id <= ? ORDER BY id DESC LIMIT 1)",
                 std::string(analysis::conversion_metric), series.id, encode(best.settings), last);
    if (!best.time_ns || !rows.next()) {
        return std::nullopt;
    }
    ConversionCost cost{.time_ns = rows.real(0)};
    if (const auto plain = fastest_row_major(db, series, results, *best.time_ns, last)) {
        std::tie(cost.row_major_settings, cost.row_major_time_ns) = *plain;
        cost.pays_after_calls =
            analysis::calls_to_repay(cost.time_ns, *best.time_ns, *cost.row_major_time_ns);
    }
    return cost;
}

} // namespace crosstune::queries
