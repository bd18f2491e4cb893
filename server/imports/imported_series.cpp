#include "server/imports/imported_series.hpp"

#include "schema/json/wire.hpp"

#include <algorithm>
#include <set>

namespace crosstune {
namespace {

/// How many near-ties a best is shown with. The cells go by all of them.
constexpr std::size_t listed_near_ties = 32;

void refresh_best(Connection& db, const Series& series) {
    db.run("DELETE FROM imported_bests WHERE series = ?", series.id);
    db.run("DELETE FROM imported_ties WHERE series = ?", series.id);
    const ImportedPoints points(db, series);
    std::vector<Settings> ranked;
    ImportedPoint best;
    std::set<std::string> failed;
    // With its ids sorted, the table is read in its own order and not all over in that of settings.
    Rows rows = db.query("SELECT id, iif(?2, time_ns, iif(?3, 1.0 / json_extract(metrics, "
                         "'$.objective'), json_extract(metrics, '$.objective'))) AS cost FROM "
                         "(SELECT id FROM measurements WHERE series = ?1 ORDER BY +id LIMIT -1) "
                         "CROSS JOIN measurements USING (id) WHERE status = 'ok' ORDER BY cost, id",
                         series.id, std::int64_t{points.objective().is_time() ? 1 : 0},
                         std::int64_t{points.objective().higher_is_better ? 1 : 0});
    while (rows.next() && (ranked.empty() || best.cost / rows.real(1) >= near_tie_efficiency)) {
        Rows own = db.query("SELECT settings, EXISTS (SELECT 1 FROM imported_ties WHERE series = "
                            "m.series AND settings = m.settings) FROM measurements m WHERE id = ?",
                            rows.integer(0));
        own.next();
        const std::string settings = own.text(0);
        if (own.integer(1) != 0 || failed.contains(settings)) {
            continue;
        }
        const ImportedPoint point = *points.find(settings, false);
        if (point.status != Status::ok) {
            failed.insert(settings);
            continue;
        }
        db.run("INSERT INTO imported_ties VALUES (?, ?)", series.id, settings);
        best = ranked.empty() ? point : best;
        if (ranked.size() <= listed_near_ties) {
            ranked.push_back(decode<Settings>(settings));
        }
    }
    if (!ranked.empty()) {
        db.run("INSERT INTO imported_bests VALUES (?, ?, ?)", series.id, encode(ranked),
               best.time_ns);
    }
}

struct Side {
    std::int64_t series;
    ImportedPoints points;
    Settings best;
    ImportedPoint at_best;
    /// A value for each parameter that any of its rows has.
    Settings parameters;
};

std::vector<Side> sides_of(Connection& db, std::int64_t kernel, const Problem& problem) {
    std::vector<Side> sides;
    for (const Series& series : series_of(db, kernel, problem)) {
        if (const auto best = imported_best(db, series.id)) {
            const ImportedPoints points(db, series);
            sides.push_back({series.id, points, best->settings,
                             *points.find(encode(best->settings)),
                             imported_parameters(db, series.id, best->settings)});
        }
    }
    return sides;
}

void store_cell(Connection& db, const Side& source, const Side& destination) {
    const ImportedPoint& own = destination.at_best;
    const auto efficiency_of = [&](const ImportedPoint& point) {
        return point.status == Status::ok ? own.cost / point.cost : 0;
    };
    const Settings moved = restricted_to(source.best, destination.parameters);
    const auto point = destination.points.find(encode(moved));
    if (!point) {
        db.run("INSERT INTO imported_cells (source, destination) VALUES (?, ?)", source.series,
               destination.series);
        return;
    }
    const double efficiency = efficiency_of(*point);
    // The two were timed apart, so each end takes the worst of both intervals.
    std::optional<double> low;
    std::optional<double> high;
    if (moved == destination.best) {
        low = high = 1;
    } else if (point->spread && own.spread && destination.points.objective().is_time()) {
        low = efficiency * own.spread->low / point->spread->high;
        high = efficiency * own.spread->high / point->spread->low;
    }
    Interval range{efficiency, efficiency};
    const bool same_names = keys_of(source.parameters) == keys_of(destination.parameters);
    for (Rows ties = db.query("SELECT settings FROM imported_ties WHERE series = ?", source.series);
         ties.next();) {
        const std::string tie =
            same_names
                ? ties.text(0)
                : encode(restricted_to(decode<Settings>(ties.text(0)), destination.parameters));
        if (const auto found = destination.points.find(tie, false)) {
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

void read_cell(const Rows& row, const Settings& from, const Settings& own,
               const Settings& parameters, Cell& cell) {
    cell.settings = restricted_to(from, parameters);
    cell.dropped = names_lacking(from, parameters);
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

std::optional<ImportedBest> imported_best(Connection& db, std::int64_t series) {
    Rows row = db.query("SELECT settings, time_ns FROM imported_bests WHERE series = ?", series);
    if (!row.next()) {
        return std::nullopt;
    }
    const auto ranked = decode<std::vector<Settings>>(row.text(0));
    return ImportedBest{ranked.front(),
                        row.real(1) > 0 ? std::optional(row.real(1)) : std::nullopt,
                        {ranked.begin() + 1, ranked.end()}};
}

void refresh_imported(Connection& db, const std::vector<std::int64_t>& changed) {
    std::map<std::pair<std::int64_t, Problem>, std::set<std::int64_t>> by_matrix;
    for (const std::int64_t id : changed) {
        const Series series = load_series(db, id);
        count_visited(db, id);
        refresh_best(db, series);
        db.run("DELETE FROM imported_cells WHERE source = ?1 OR destination = ?1", id);
        by_matrix[{series.kernel, series.problem}].insert(id);
    }
    for (const auto& [matrix, ids] : by_matrix) {
        const std::vector<Side> sides = sides_of(db, matrix.first, matrix.second);
        for (const Side& source : sides) {
            for (const Side& destination : sides) {
                if (&source != &destination &&
                    (ids.contains(source.series) || ids.contains(destination.series))) {
                    store_cell(db, source, destination);
                }
            }
        }
    }
}

void complete_imported(Connection& db, std::int64_t kernel) {
    std::vector<std::int64_t> unlisted;
    for (Rows rows = db.query("SELECT id FROM series s WHERE kernel = ? AND NOT EXISTS (SELECT 1 "
                              "FROM imported_values WHERE series = s.id)",
                              kernel);
         rows.next();) {
        unlisted.push_back(rows.integer(0));
    }
    for (const std::int64_t series : unlisted) {
        list_values(db, series);
    }
    refresh_imported(db, unlisted);
}

void replace_dropped_bests(Connection& db) {
    std::vector<std::int64_t> dropped;
    for (Rows rows = db.query("SELECT DISTINCT series FROM imported_ties EXCEPT SELECT series FROM "
                              "imported_bests");
         rows.next();) {
        dropped.push_back(rows.integer(0));
    }
    refresh_imported(db, dropped);
}

MatrixReport imported_matrix(Connection& db, const std::vector<Series>& series) {
    MatrixReport matrix;
    std::vector<std::int64_t> ids;
    std::vector<Settings> parameters;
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
        parameters.push_back(imported_parameters(db, one.id, matrix.bests[one.platform.name]));
        if (best.real(1) > 0) {
            matrix.best_time_ns[one.platform.name] = best.real(1);
        }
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
                read_cell(row, matrix.bests[cell.source], matrix.bests[cell.destination],
                          parameters[to], cell);
            }
        }
    }
    return matrix;
}

} // namespace crosstune
