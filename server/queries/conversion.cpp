#include "server/queries/conversion.hpp"

#include "schema/json/wire.hpp"
#include "tuner/analysis/conversion.hpp"

namespace crosstune {
namespace {

/// Of the fastest variant that converts nothing. The default would be an unfair rival, since the
/// best's other settings gain on it too.
std::optional<double> row_major_time_ns(Connection& db, const Series& series,
                                        const PlatformResults& results, double best_ns,
                                        std::int64_t last) {
    Rows rows = db.query(R"(
        SELECT settings, time_ns / coalesce(json_extract(metrics, '$.slowdown'), 1) AS time
        FROM current_measurements WHERE series = ? AND status = 'ok'
        AND json_extract(metrics, '$.' || ?) = 0 AND id <= ? ORDER BY time)",
                         series.id, std::string(conversion_metric), last);
    while (rows.next()) {
        const auto settings = decode<Settings>(rows.text(0));
        if (const auto pair = results.pairing(settings)) {
            return best_ns * paired_ratio(pair->other->samples_ns, pair->best->samples_ns).value;
        }
        if (!results.failures.contains(settings)) {
            return rows.real(1);
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<ConversionCost> conversion_of(Connection& db, const Series& series,
                                            const PlatformResults& results, const BestReport& best,
                                            std::int64_t last) {
    Rows rows = db.query(R"(
        SELECT json_extract(metrics, '$.' || ?) AS cost FROM measurements
        WHERE series = ? AND settings = ? AND cost > 0 AND id <= ? ORDER BY id DESC LIMIT 1)",
                         std::string(conversion_metric), series.id, encode(best.settings), last);
    if (!best.time_ns || !rows.next()) {
        return std::nullopt;
    }
    ConversionCost cost{.time_ns = rows.real(0)};
    cost.row_major_time_ns = row_major_time_ns(db, series, results, *best.time_ns, last);
    if (cost.row_major_time_ns) {
        cost.pays_after_calls =
            calls_to_repay(cost.time_ns, *best.time_ns, *cost.row_major_time_ns);
    }
    return cost;
}

} // namespace crosstune
