#include "server/imports/imported_series.hpp"

#include "schema/wire.hpp"

#include <algorithm>

namespace crosstune {
namespace {

/// How many near-ties a best is shown with. The cells go by all of them.
constexpr std::size_t listed_near_ties = 32;
/// Fewer give no 95% interval.
constexpr std::size_t least_samples = 6;

void refresh_best(Connection& db, std::int64_t series) {
    db.run("DELETE FROM imported_bests WHERE series = ?", series);
    db.run("DELETE FROM imported_ties WHERE series = ?", series);
    std::vector<Settings> ranked;
    double best_ns = 0;
    Rows rows = db.query("SELECT id, time_ns FROM measurements WHERE series = ? AND status = 'ok' "
                         "ORDER BY time_ns, id",
                         series);
    while (rows.next() && (ranked.empty() || best_ns / rows.real(1) >= near_tie_efficiency)) {
        Rows latest =
            db.query("SELECT m.settings, m.status = 'ok' FROM measurements own JOIN measurements m "
                     "USING (series, settings) WHERE own.id = ? ORDER BY m.measured_ms DESC, m.id "
                     "DESC LIMIT 1",
                     rows.integer(0));
        if (!latest.next() || latest.integer(1) == 0 ||
            db.run("INSERT OR IGNORE INTO imported_ties VALUES (?, ?)", series, latest.text(0)) ==
                0) {
            continue;
        }
        best_ns = ranked.empty() ? rows.real(1) : best_ns;
        if (ranked.size() <= listed_near_ties) {
            ranked.push_back(decode<Settings>(latest.text(0)));
        }
    }
    if (!ranked.empty()) {
        db.run("INSERT INTO imported_bests VALUES (?, ?, ?)", series, encode(ranked), best_ns);
    }
}

std::optional<ImportedPoint> find_point(Connection& db, std::int64_t series,
                                        const std::string& encoded_settings, bool with_spread) {
    std::optional<ImportedPoint> point;
    Rows rows =
        db.query("SELECT status, time_ns, samples_ns, message, measured_ms FROM measurements "
                 "WHERE series = ? AND settings = ? ORDER BY measured_ms DESC, id DESC",
                 series, encoded_settings);
    while (rows.next()) {
        const auto status = parse_enum<Status>(rows.text(0));
        if (status != Status::ok && !point) {
            return ImportedPoint{.status = status, .message = rows.text(3)};
        }
        if (status == Status::ok && (!point || rows.real(1) < point->time_ns)) {
            point = ImportedPoint{.time_ns = rows.real(1), .measured_at_ms = rows.integer(4)};
            if (const std::vector<double> samples = unpack_samples(with_spread ? rows.text(2) : "");
                samples.size() >= least_samples) {
                const Interval interval = median_interval(samples);
                const double middle = median(samples);
                point->spread = Interval{interval.low / middle, interval.high / middle};
            }
        }
    }
    return point;
}

struct Side {
    std::int64_t series;
    ImportedBest best;
};

void store_cell(Connection& db, const Side& source, const Side& destination) {
    const auto find = [&](const Settings& settings) {
        return imported_point(db, destination.series,
                              encode(restricted_to(settings, destination.best.settings)));
    };
    const auto efficiency_of = [&](const ImportedPoint& point) {
        return point.status == Status::ok ? destination.best.time_ns / point.time_ns : 0;
    };
    const auto point = find(source.best.settings);
    const auto own = find(destination.best.settings);
    if (!point || !own) {
        db.run("INSERT INTO imported_cells (source, destination) VALUES (?, ?)", source.series,
               destination.series);
        return;
    }
    const double efficiency = efficiency_of(*point);
    // The two were timed apart, so each end takes the worst of both intervals.
    std::optional<double> low;
    std::optional<double> high;
    if (restricted_to(source.best.settings, destination.best.settings) ==
        destination.best.settings) {
        low = high = 1;
    } else if (point->spread && own->spread) {
        low = efficiency * own->spread->low / point->spread->high;
        high = efficiency * own->spread->high / point->spread->low;
    }
    Interval range{efficiency, efficiency};
    const bool same_names = keys_of(source.best.settings) == keys_of(destination.best.settings);
    for (Rows ties = db.query("SELECT settings FROM imported_ties WHERE series = ?", source.series);
         ties.next();) {
        if (const auto found = same_names ? find_point(db, destination.series, ties.text(0), false)
                                          : find(decode<Settings>(ties.text(0)))) {
            range = {std::min(range.low, efficiency_of(*found)),
                     std::max(range.high, efficiency_of(*found))};
        }
    }
    db.run("INSERT INTO imported_cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)", source.series,
           destination.series, efficiency, low, high, range.low, range.high,
           point->status == Status::ok
               ? std::nullopt
               : std::optional(to_text(point->status) + ": " + point->message));
}

std::vector<std::string> names_lacking(const Settings& settings, const Settings& other) {
    std::vector<std::string> names;
    for (const auto& [name, value] : settings) {
        if (!other.contains(name)) {
            names.push_back(name);
        }
    }
    return names;
}

void read_cell(const Rows& row, const Settings& from, const Settings& own, Cell& cell) {
    cell.settings = restricted_to(from, own);
    cell.dropped = names_lacking(from, own);
    cell.reason = row.optional_text(6);
    if (row.is_null(1)) {
        if (const auto lacking = names_lacking(own, from); !lacking.empty()) {
            cell.reason = "the source has no value for " + join(lacking) +
                          ", and imported results have no default";
        }
        return;
    }
    cell.status = cell.reason ? CellStatus::failed : CellStatus::measured;
    cell.efficiency = row.real(1);
    cell.raw_efficiency = cell.reason ? std::nullopt : cell.efficiency;
    cell.interval =
        row.is_null(2) ? std::nullopt : std::optional(Interval{row.real(2), row.real(3)});
    cell.near_tie_range = Interval{row.real(4), row.real(5)};
}

} // namespace

Settings restricted_to(Settings settings, const Settings& like) {
    std::erase_if(settings, [&like](const auto& entry) { return !like.contains(entry.first); });
    return settings;
}

std::optional<ImportedPoint> imported_point(Connection& db, std::int64_t series,
                                            const std::string& encoded_settings) {
    return find_point(db, series, encoded_settings, true);
}

std::optional<ImportedBest> imported_best(Connection& db, std::int64_t series) {
    Rows row = db.query("SELECT settings, time_ns FROM imported_bests WHERE series = ?", series);
    if (!row.next()) {
        return std::nullopt;
    }
    const auto ranked = decode<std::vector<Settings>>(row.text(0));
    return ImportedBest{ranked.front(), row.real(1), {ranked.begin() + 1, ranked.end()}};
}

void refresh_imported(Connection& db, const Series& changed) {
    count_visited(db, changed.id);
    refresh_best(db, changed.id);
    db.run("DELETE FROM imported_cells WHERE source IN (SELECT id FROM series WHERE kernel = ?2 "
           "AND problem = ?3) AND ?1 IN (source, destination)",
           changed.id, changed.kernel, to_text(changed.problem));
    const auto best = imported_best(db, changed.id);
    for (const Series& other : series_of(db, changed.kernel, changed.problem)) {
        const auto other_best = imported_best(db, other.id);
        if (other.id != changed.id && best && other_best) {
            store_cell(db, {changed.id, *best}, {other.id, *other_best});
            store_cell(db, {other.id, *other_best}, {changed.id, *best});
        }
    }
}

MatrixReport imported_matrix(Connection& db, const std::vector<Series>& series) {
    MatrixReport matrix;
    std::vector<std::int64_t> ids;
    for (const Series& one : series) {
        Rows best = db.query(
            "SELECT json_extract(settings, '$[0]'), time_ns FROM imported_bests WHERE series = ?",
            one.id);
        if (!best.next()) {
            matrix.without_best.push_back(one.platform.name);
            continue;
        }
        ids.push_back(one.id);
        matrix.platforms.push_back(one.platform.name);
        matrix.bests[one.platform.name] = decode<Settings>(best.text(0));
        matrix.best_time_ns[one.platform.name] = best.real(1);
    }
    matrix.cells.reserve(ids.size() * ids.size());
    for (std::size_t from = 0; from < ids.size(); ++from) {
        for (std::size_t to = 0; to < ids.size(); ++to) {
            Rows row =
                db.query("SELECT destination, efficiency, low, high, tie_low, tie_high, reason "
                         "FROM imported_cells WHERE source = ? AND destination = ?",
                         ids[from], ids[to]);
            if (row.next()) {
                Cell& cell = matrix.cells.emplace_back(
                    Cell{.source = matrix.platforms[from], .destination = matrix.platforms[to]});
                read_cell(row, matrix.bests[cell.source], matrix.bests[cell.destination], cell);
            }
        }
    }
    return matrix;
}

} // namespace crosstune
