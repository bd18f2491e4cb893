#include "server/queries/measurement_pages.hpp"

#include "schema/json/wire.hpp"
#include "system/dates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace crosstune::queries {
namespace {

/// A measurement's position in the order asked for, and then its id.
using Place = std::pair<double, std::int64_t>;

/// From a row that starts with the id and the time.
Place place_of(const store::Rows& row, MeasurementOrder order) {
    if (order != MeasurementOrder::time) {
        return {order == MeasurementOrder::newest ? -row.real(0) : 0, row.integer(0)};
    }
    return {row.is_null(1) ? std::numeric_limits<double>::max() : row.real(1), row.integer(0)};
}

/// The id, the time and the status of those with the settings, by the cheapest way that will do.
store::Rows candidates(store::Connection& db, std::int64_t series, const PageRequest& request) {
    if (request.settings.empty()) {
        return request.statuses.empty() && request.order != MeasurementOrder::time
                   ? db.query("SELECT id, NULL, NULL FROM measurements WHERE series = ?", series)
                   : db.query(R"(
            SELECT id, time_ns, status FROM measurements
            WHERE id IN (SELECT id FROM measurements WHERE series = ?))",
                              series);
    }
    const std::string settings = encode(request.settings);
    if (db.integer("SELECT 1 FROM measurements WHERE series = ? AND settings = ?", series,
                   settings) != 0) {
        return db.query(
            "SELECT id, time_ns, status FROM measurements WHERE series = ? AND settings = ?",
            series, settings);
    }
    return db.query(R"(
        SELECT id, time_ns, status FROM measurements m WHERE series = ? AND NOT EXISTS (
            SELECT 1 FROM json_each(?) wanted WHERE NOT EXISTS (
                SELECT 1 FROM json_each(m.settings) own
                WHERE own.key = wanted.key AND own.value = wanted.value)))",
                    series, settings);
}

MeasurementEntry load_entry(store::Connection& db, std::int64_t id) {
    store::Rows row = db.query(R"(
        SELECT p.name, m.settings, m.status, m.time_ns, m.samples_ns, m.message, m.metrics,
            m.round, c.description, nullif(m.measured_ms, 0),
            m.id NOT IN (SELECT id FROM current_measurements WHERE id = m.id)
        FROM measurements m JOIN series s ON s.id = m.series
        JOIN platforms p ON p.id = s.platform JOIN contexts c ON c.id = m.context WHERE m.id = ?)",
                               id);
    row.next();
    return {.id = id,
            .platform = row.text(0),
            .settings = decode<Settings>(row.text(1)),
            .status = parse_enum<Status>(row.text(2)),
            .time_ns = row.optional_real(3),
            .samples_ns = store::unpack_samples(row.text(4)),
            .message = row.text(5),
            .metrics = decode<Metrics>(row.text(6)),
            .round = row.optional_integer(7),
            .context = decode<RunContext>(row.text(8)),
            .measured_at = row.optional_timestamp(9),
            .outdated = row.integer(10) != 0};
}

std::optional<Place> cursor_of(store::Connection& db, const PageRequest& request) {
    if (!request.after) {
        return std::nullopt;
    }
    store::Rows row = db.query("SELECT id, time_ns FROM measurements WHERE id = ?", *request.after);
    if (!row.next()) {
        throw InputError(fmt::format(
            R"(after: there is no measurement {}; give the "next" of a page)", *request.after));
    }
    return place_of(row, request.order);
}

} // namespace

MeasurementPage page_of(store::Connection& db, const Selection& selection,
                        const PageRequest& request) {
    const std::optional<Place> cursor = cursor_of(db, request);
    std::vector<std::string> statuses;
    for (const Status status : request.statuses) {
        statuses.push_back(to_text(status));
    }
    MeasurementPage page;
    std::vector<Place> places;
    for (const store::Series& series : selection.series) {
        for (store::Rows rows = candidates(db, series.id, request); rows.next();) {
            if (statuses.empty() || contains(statuses, rows.text(2))) {
                ++page.total;
                if (const Place place = place_of(rows, request.order); place > cursor) {
                    places.push_back(place);
                }
            }
        }
    }
    std::vector<Place> shown(std::min(places.size(), request.limit));
    std::ranges::partial_sort_copy(places, shown);
    for (const auto& [position, id] : shown) {
        page.measurements.push_back(load_entry(db, id));
    }
    if (places.size() > shown.size()) {
        page.next = shown.back().second;
    }
    return page;
}

Metrics metrics_of(store::Connection& db, const store::Series& series, const Settings& settings) {
    Metrics metrics;
    store::Rows rows = db.query(R"(
        SELECT metrics FROM current_measurements
        WHERE series = ? AND settings = ? AND metrics <> '{}' ORDER BY id DESC)",
                                series.id, encode(settings));
    while (rows.next()) {
        metrics.merge(decode<Metrics>(rows.text(0)));
    }
    return metrics;
}

} // namespace crosstune::queries
