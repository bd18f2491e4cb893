#include "server/imports/summaries.hpp"

#include "schema/json/wire.hpp"
#include "server/imports/import_log.hpp"
#include "server/imports/spellings.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "server/queries/results/imported_results.hpp"
#include "server/queries/results/series_results.hpp"

#include <set>

namespace crosstune::imports {
namespace {

/// How many near-ties a best is shown with. The cells go by all of them.
constexpr std::size_t listed_near_ties = 32;

void refresh_best(store::Connection& db, const store::Series& series) {
    db.run("DELETE FROM imported_bests WHERE series = ?", series.id);
    db.run("DELETE FROM imported_ties WHERE series = ?", series.id);
    const auto objective =
        queries::imported_objective(db, series.kernel).value_or(exchange::ResultObjective{});
    std::vector<Settings> ranked;
    queries::MeasuredPoint best;
    std::set<std::string> failed;
    // With its ids sorted, the table is read in its own order and not all over in that of settings.
    store::Rows rows = db.query(R"(
        SELECT id, iif(?2, time_ns, iif(?3, 1.0 / json_extract(metrics, '$.objective'),
                                            json_extract(metrics, '$.objective'))) AS cost
        FROM (SELECT id FROM measurements WHERE series = ?1 ORDER BY +id LIMIT -1)
        CROSS JOIN measurements USING (id) WHERE status = 'ok' ORDER BY cost, id)",
                                series.id, objective.is_time(), objective.higher_is_better);
    while (rows.next() &&
           (ranked.empty() || best.cost / rows.real(1) >= statistics::near_tie_efficiency)) {
        store::Rows own = db.query(R"(
            SELECT settings, EXISTS (
                SELECT 1 FROM imported_ties WHERE series = m.series AND settings = m.settings)
            FROM measurements m WHERE id = ?)",
                                   rows.integer(0));
        own.next();
        const std::string settings = own.text(0);
        if (own.integer(1) != 0 || failed.contains(settings)) {
            continue;
        }
        const queries::MeasuredPoint point =
            *queries::load_point(db, series.id, objective, queries::keep_lowest_cost, settings);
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

void store_cell(store::Connection& db, std::int64_t source, std::int64_t destination,
                const analysis::Transfer& transfer) {
    const auto end = [](const std::optional<Interval>& interval, double Interval::* which) {
        return interval ? std::optional(*interval.*which) : std::nullopt;
    };
    const auto& [best, range] = transfer;
    db.run("INSERT INTO imported_cells VALUES (?, ?, ?, ?, ?, ?, ?, ?)", source, destination,
           best.ratio, end(best.interval, &Interval::low), end(best.interval, &Interval::high),
           end(range, &Interval::low), end(range, &Interval::high), best.reason);
}

/// The rows and columns of the series in `changed`, which are among `all`.
void refresh_cells(store::Connection& db, const std::vector<store::Series>& all,
                   const std::set<std::int64_t>& changed) {
    std::map<std::int64_t, std::unique_ptr<queries::SeriesResults>> with_best;
    for (const store::Series& series : all) {
        if (auto results = queries::imported_results(db, series); results->best) {
            with_best[series.id] = std::move(results);
        }
    }
    for (const auto& [from, source] : with_best) {
        for (const auto& [to, destination] : with_best) {
            if (from != to && (changed.contains(from) || changed.contains(to))) {
                store_cell(db, from, to, analysis::compute_transfer(*source, *destination));
            }
        }
    }
}

} // namespace

void refresh_imported(store::Connection& db, const std::vector<std::int64_t>& changed) {
    std::map<std::pair<std::int64_t, Problem>, std::set<std::int64_t>> by_matrix;
    for (const std::int64_t id : changed) {
        const store::Series series = store::load_series(db, id);
        store::count_visited(db, id);
        refresh_best(db, series);
        db.run("DELETE FROM imported_cells WHERE source = ?1 OR destination = ?1", id);
        by_matrix[{series.kernel, series.problem}].insert(id);
    }
    for (const auto& [matrix, ids] : by_matrix) {
        refresh_cells(db, store::series_of(db, matrix.first, matrix.second), ids);
    }
}

void complete_imported(store::Connection& db, std::int64_t kernel) {
    const auto unlisted = db.integers(R"(
        SELECT id FROM series s
        WHERE kernel = ? AND NOT EXISTS (SELECT 1 FROM imported_values WHERE series = s.id))",
                                      kernel);
    for (const std::int64_t series : unlisted) {
        list_values(db, series);
    }
    refresh_imported(db, unlisted);
}

void replace_dropped_bests(store::Connection& db) {
    refresh_imported(
        db,
        db.integers("SELECT series FROM imported_ties EXCEPT SELECT series FROM imported_bests"));
}

} // namespace crosstune::imports
