#include "server/queries/export.hpp"

#include "server/queries/portability/matrix.hpp"
#include "server/queries/results/result_rows.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/limits.hpp"
#include "tuner/exchange/csv/csv_table.hpp"
#include "tuner/exchange/exchange.hpp"

#include <fmt/core.h>

#include <set>

namespace crosstune::queries {
namespace {

/// Each platform's settings are an "application", and a lower figure of merit is better.
std::string p3_table(store::Connection& db, const Selection& selection) {
    const MatrixReport matrix = matrix_of(db, selection);
    // Of each best: a time in milliseconds, or the cost by another objective.
    std::map<std::string, double> figures;
    for (const store::Series& series : selection.series) {
        const auto results = results_of(db, selection.stored, series);
        const auto cost = results->best_figures() ? results->best_objective_cost() : std::nullopt;
        figures[series.platform.name] = cost.value_or(results->best_time_ns.value_or(0) / 1e6);
    }
    std::string text = "problem,platform,application,fom\n";
    const auto add = [&](const std::string& source, const std::string& destination,
                         double efficiency) {
        text += fmt::format(
            "{},{},{},{}\n",
            exchange::csv_cell(trim(matrix.kernel + " " + to_text(matrix.problem))),
            exchange::csv_cell(destination), exchange::csv_cell("tuned on " + source),
            efficiency > 0 ? fmt::format("{}", figures.at(destination) / efficiency) : "");
    };
    for (const std::string& platform : matrix.platforms) {
        add(platform, platform, 1);
    }
    for (const Cell& cell : matrix.cells) {
        if (cell.efficiency) {
            add(cell.source, cell.destination, *cell.efficiency);
        }
    }
    return text;
}

std::vector<std::string> parameter_names(store::Connection& db, const Selection& selection) {
    std::set<std::string> names;
    for (const store::Series& series : selection.series) {
        const auto own = db.texts(R"(
            SELECT DISTINCT j.key FROM current_measurements m, json_each(m.settings) j
            WHERE m.series = ?)",
                                  series.id);
        names.insert(own.begin(), own.end());
    }
    return {names.begin(), names.end()};
}

} // namespace

std::string export_results(store::Connection& db, const Selection& selection,
                           const std::string& format, const MeasurementFilter& filter) {
    const std::vector<std::string> names = names_of(exchange::export_formats());
    if (format != "p3" && !contains(names, format)) {
        throw InputError(fmt::format(
            R"(unknown format "{}" (formats are settings, header, {}, p3))", format, join(names)));
    }
    if (selection.series.empty()) {
        throw NotFound(selection.stored.kernel.name +
                       " has no results for this problem and these platforms");
    }
    if (format == "p3") {
        return p3_table(db, selection);
    }
    std::string text;
    const auto writer = exchange::export_format(format).make_writer(
        parameter_names(db, selection), [&text](std::string_view part) { text += part; });
    for (const store::Series& series : selection.series) {
        for_each_result(db, selection.stored, series, [&](const exchange::ResultRow& row) {
            if (filter.allows(row.status) && analysis::is_within(filter.limits, row.settings)) {
                writer->add(row);
            }
        });
    }
    writer->finish();
    return text;
}

} // namespace crosstune::queries
