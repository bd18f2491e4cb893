#include "server/queries/measurement_pages.hpp"

#include "schema/json/wire.hpp"
#include "system/dates.hpp"
#include "tuner/analysis/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace crosstune::queries {
namespace {

/// A measurement's position in the order asked for, and then its id.
using Place = std::pair<double, std::int64_t>;

using Candidate = MeasurementTable::Entry;

Place place_of(const Candidate& entry, MeasurementOrder order) {
    if (order != MeasurementOrder::time) {
        return {order == MeasurementOrder::newest ? -static_cast<double>(entry.id) : 0, entry.id};
    }
    return {entry.time_ns.value_or(std::numeric_limits<double>::max()), entry.id};
}

/// Those with the settings and within the limits, by the cheapest way that will do.
std::vector<Candidate> candidates(store::Connection& db, SeriesTables& tables,
                                  const store::Series& series, const PageRequest& request) {
    std::vector<Candidate> found;
    const auto& [statuses, limits] = request.filter;
    if (request.settings.empty() && statuses.empty() && limits.empty() &&
        request.order != MeasurementOrder::time) {
        for (const auto id :
             db.integers("SELECT id FROM measurements WHERE series = ?", series.id)) {
            found.push_back({id});
        }
        return found;
    }
    if (!request.settings.empty() && limits.empty()) {
        store::Rows rows = db.query(
            "SELECT id, time_ns, status FROM measurements WHERE series = ? AND settings = ?",
            series.id, encode(request.settings));
        while (rows.next()) {
            found.push_back(
                {rows.integer(0), rows.optional_real(1), parse_enum<Status>(rows.text(2))});
        }
        if (!found.empty()) {
            return found;
        }
    }
    ParameterLimits fixed;
    for (const auto& [name, value] : request.settings) {
        fixed[name].values = {value};
    }
    const auto all = tables.measurements(db, series);
    const auto within = analysis::points_within(limits, all->table, all->entries.size());
    const auto has_settings = analysis::points_within(fixed, all->table, all->entries.size());
    for (std::size_t i = 0; i < all->entries.size(); ++i) {
        if (within[i] && has_settings[i]) {
            found.push_back(all->entries[i]);
        }
    }
    return found;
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
    return place_of({row.integer(0), row.optional_real(1)}, request.order);
}

} // namespace

MeasurementPage page_of(store::Connection& db, SeriesTables& tables, const Selection& selection,
                        const PageRequest& request) {
    const std::optional<Place> cursor = cursor_of(db, request);
    MeasurementPage page;
    std::vector<Place> places;
    for (const store::Series& series : selection.series) {
        for (const Candidate& entry : candidates(db, tables, series, request)) {
            if (request.filter.allows(entry.status)) {
                ++page.total;
                if (const Place place = place_of(entry, request.order); place > cursor) {
                    places.push_back(place);
                }
            }
        }
    }
    std::vector<Place> shown(std::min(places.size(), request.skip + request.limit));
    std::ranges::partial_sort_copy(places, shown);
    for (std::size_t i = request.skip; i < shown.size(); ++i) {
        page.measurements.push_back(load_entry(db, shown[i].second));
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
