#include "server/queries/export.hpp"

#include "schema/wire.hpp"
#include "server/queries/matrix.hpp"
#include "tuner/exchange/csv_table.hpp"
#include "tuner/exchange/exchange.hpp"

#include <fmt/core.h>

#include <set>

namespace crosstune {
namespace {

/// Each platform's settings are an "application", and the figure of merit is a time in
/// milliseconds.
std::string p3_table(const MatrixReport& matrix) {
    std::string text = "problem,platform,application,fom\n";
    const auto add = [&](const std::string& source, const std::string& destination,
                         double efficiency) {
        text += fmt::format(
            "{},{},{},{}\n", csv_cell(trim(matrix.kernel + " " + to_text(matrix.problem))),
            csv_cell(destination), csv_cell("tuned on " + source),
            efficiency > 0
                ? fmt::format("{}", matrix.best_time_ns.at(destination) / efficiency / 1e6)
                : "");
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

std::vector<std::string> parameter_names(Connection& db, const Subject& subject) {
    std::set<std::string> names;
    for (const Series& series : subject.series) {
        Rows rows = db.query(
            "SELECT DISTINCT j.key FROM measurements m, json_each(m.settings) j WHERE m.series = ?",
            series.id);
        while (rows.next()) {
            names.insert(rows.text(0));
        }
    }
    return {names.begin(), names.end()};
}

} // namespace

std::string export_results(Connection& db, const Subject& subject, const std::string& format) {
    if (!contains(std::vector<std::string>{"t4", "csv", "p3"}, format)) {
        throw InputError(fmt::format(
            R"(unknown format "{}" (formats are settings, header, t4, csv, p3))", format));
    }
    if (subject.series.empty()) {
        throw NotFound(subject.stored.kernel.name +
                       " has no results for this problem and these platforms");
    }
    if (format == "p3") {
        return p3_table(matrix_of(db, subject));
    }
    std::string text;
    const auto writer =
        make_result_writer(parse_enum<ExportFormat>(format), parameter_names(db, subject),
                           [&text](std::string_view part) { text += part; });
    for (const Series& series : subject.series) {
        ResultRow row{.kernel = subject.stored.kernel.name,
                      .platform = series.platform.name,
                      .problem = series.problem};
        if (series.platform.backend != Backend::unknown) {
            row.backend = series.platform.backend;
        }
        Rows rows =
            db.query("SELECT settings, status, time_ns, samples_ns, message, measured_ms, "
                     "coalesce(json_extract(c.description, '$.unit'), 'ns') FROM measurements m "
                     "JOIN contexts c ON c.id = m.context WHERE series = ? ORDER BY m.id",
                     series.id);
        while (rows.next()) {
            row.settings = decode<Settings>(rows.text(0));
            row.status = parse_enum<Status>(rows.text(1));
            row.time_ns = rows.real(2);
            row.samples_ns = unpack_samples(rows.text(3));
            row.message = rows.text(4);
            row.measured_at_ms = rows.integer(5);
            row.unit = rows.text(6);
            writer->add(row);
        }
    }
    writer->finish();
    return text;
}

} // namespace crosstune
