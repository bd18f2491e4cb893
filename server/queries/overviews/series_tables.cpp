#include "server/queries/overviews/series_tables.hpp"

#include "server/queries/results/series_results.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace crosstune::queries {
namespace {

constexpr std::int64_t most_rows_kept = 1'000'000;
constexpr std::size_t most_series_kept = 1000;

MeasuredSpace load_space(store::Connection& db, const std::vector<MeasuredPoint>& points) {
    MeasuredSpace space;
    double lowest = HUGE_VAL;
    for (const MeasuredPoint& point : points) {
        lowest = point.status == Status::ok ? std::min(lowest, point.cost) : lowest;
    }
    std::vector<std::string_view> settings;
    std::vector<double> efficiency;
    std::map<std::string, std::uint32_t> messages;
    for (const MeasuredPoint& point : points) {
        const bool ok = point.status == Status::ok;
        settings.push_back(point.settings);
        efficiency.push_back(ok ? lowest / point.cost : 0);
        space.points.push_back({.status = point.status, .time_ns = ok ? point.time_ns : 0});
        if (!ok) {
            const auto [found, is_new] = messages.emplace(message_of(db, point), messages.size());
            space.points.back().message = found->second;
            if (is_new) {
                space.messages.push_back(found->first);
            }
        }
    }
    space.ranked.resize(points.size());
    std::iota(space.ranked.begin(), space.ranked.end(), 0);
    std::ranges::sort(space.ranked, {}, [&](std::uint32_t point) {
        return std::tuple(space.points[point].status, -efficiency[point], point);
    });
    space.table = analysis::make_point_table(settings, std::move(efficiency));
    return space;
}

MeasurementTable load_measurements(store::Connection& db, std::int64_t series) {
    MeasurementTable loaded;
    std::vector<std::string> settings;
    store::Rows rows = db.query(R"(
        SELECT id, time_ns, status = 'ok', status, settings FROM measurements
        WHERE id IN (SELECT id FROM measurements WHERE series = ?))",
                                series);
    while (rows.next()) {
        loaded.entries.push_back(
            {rows.integer(0), rows.optional_real(1),
             rows.integer(2) != 0 ? Status::ok : parse_enum<Status>(rows.text(3))});
        settings.push_back(rows.text(4));
    }
    loaded.table = analysis::make_point_table({settings.begin(), settings.end()}, {});
    return loaded;
}

} // namespace

/// For one state of a series.
struct SeriesTables::Slot {
    std::int64_t series = 0;
    std::int64_t rows = 0;
    std::string state;
    /// Held while a table is loaded, so that requests which come together load it once.
    std::mutex space_mutex;
    std::optional<MeasuredSpace> space;
    std::mutex measurements_mutex;
    std::optional<MeasurementTable> measurements;
};

std::shared_ptr<SeriesTables::Slot> SeriesTables::slot_of(store::Connection& db,
                                                          const store::Series& series) {
    store::Rows row = db.query(R"(
        SELECT count(*), json_array(count(*), max(id), (SELECT id FROM identity),
            (SELECT revision FROM kernels WHERE id = ?2),
            (SELECT group_concat(context) FROM outdated WHERE series = ?1))
        FROM measurements WHERE series = ?1)",
                               series.id, series.kernel);
    row.next();
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Slot> slot;
    if (const auto found = std::ranges::find(slots_, series.id, &Slot::series);
        found != slots_.end()) {
        slot = *found;
        slots_.erase(found);
    }
    if (!slot || slot->state != row.text(1)) {
        slot = std::make_shared<Slot>();
        slot->series = series.id;
        slot->rows = row.integer(0);
        slot->state = row.text(1);
    }
    slots_.push_back(slot);
    std::int64_t rows = 0;
    for (const auto& kept : slots_) {
        rows += kept->rows;
    }
    while (slots_.size() > 1 && (rows > most_rows_kept || slots_.size() > most_series_kept)) {
        rows -= slots_.front()->rows;
        slots_.erase(slots_.begin());
    }
    return slot;
}

std::shared_ptr<const MeasuredSpace> SeriesTables::space(store::Connection& db,
                                                         const store::StoredKernel& stored,
                                                         const store::Series& series) {
    const std::shared_ptr<Slot> slot = slot_of(db, series);
    const std::scoped_lock lock(slot->space_mutex);
    return {slot, slot->space ? &*slot->space
                              : &slot->space.emplace(
                                    load_space(db, results_of(db, stored, series)->points()))};
}

std::shared_ptr<const MeasurementTable> SeriesTables::measurements(store::Connection& db,
                                                                   const store::Series& series) {
    const std::shared_ptr<Slot> slot = slot_of(db, series);
    const std::scoped_lock lock(slot->measurements_mutex);
    return {slot, slot->measurements
                      ? &*slot->measurements
                      : &slot->measurements.emplace(load_measurements(db, series.id))};
}

} // namespace crosstune::queries
