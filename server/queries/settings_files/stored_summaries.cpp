#include "server/queries/settings_files/stored_summaries.hpp"

#include "schema/json/wire.hpp"
#include "system/text.hpp"

#include <cmath>
#include <cstring>

namespace crosstune::queries {
namespace {

/// An efficiency has four digits.
constexpr double efficiency_unit = 1e4;

struct Figure {
    std::uint32_t position = 0;
    std::uint32_t efficiency = 0;
};

std::vector<std::string> lines_of(const std::string& text) {
    return text.empty() ? std::vector<std::string>{} : split(text, '\n');
}

/// Returns false if they point beyond the settings, as in a file that someone has edited.
bool read_figures(const std::string& bytes, std::size_t settings, ProblemSummary::Series& series) {
    series.ranked.reserve(bytes.size() / sizeof(Figure));
    series.efficiency.reserve(bytes.size() / sizeof(Figure));
    for (std::size_t at = 0; at + sizeof(Figure) <= bytes.size(); at += sizeof(Figure)) {
        Figure figure;
        std::memcpy(&figure, bytes.data() + at, sizeof(Figure));
        if (figure.position >= settings) {
            return false;
        }
        series.ranked.push_back(figure.position);
        series.efficiency.push_back(figure.efficiency / efficiency_unit);
    }
    return true;
}

} // namespace

void store_summary(store::Connection& db, std::int64_t kernel, const ProblemSummary& summary) {
    std::vector<std::string> wrong;
    for (const auto& [platform, settings] : summary.wrong) {
        wrong.insert(wrong.end(), {platform, settings});
    }
    db.run("INSERT OR REPLACE INTO problem_summaries VALUES (?, ?, ?, ?, ?)", kernel,
           summary.problem, summary.basis, join(summary.settings, "\n"), encode(wrong));
    db.run("DELETE FROM series_summaries WHERE series IN (SELECT id FROM series WHERE kernel = ? "
           "AND problem = ?)",
           kernel, summary.problem);
    for (const auto& [id, platform, own, ranked, efficiency] : summary.series) {
        std::vector<Figure> figures;
        figures.reserve(ranked.size());
        for (std::size_t i = 0; i < ranked.size(); ++i) {
            figures.push_back(
                {static_cast<std::uint32_t>(ranked[i]),
                 static_cast<std::uint32_t>(std::lround(efficiency[i] * efficiency_unit))});
        }
        db.run("INSERT INTO series_summaries SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM series "
               "WHERE id = ? AND kernel = ? AND problem = ?",
               own.basis, own.revision, own.best, own.report, own.time_ns, own.measured_at,
               own.last_measured_ms, join(own.failed, "\n"),
               store::Blob{{reinterpret_cast<const char*>(figures.data()),
                            figures.size() * sizeof(Figure)}},
               id, kernel, summary.problem);
    }
}

void for_each_stored_summary(store::Connection& db, std::int64_t kernel,
                             const std::function<void(ProblemSummary)>& visit) {
    store::Rows problems = db.query(
        "SELECT problem, basis, settings, wrong FROM problem_summaries WHERE kernel = ?", kernel);
    while (problems.next()) {
        ProblemSummary summary{
            problems.text(0), problems.integer(1), {}, lines_of(problems.text(2))};
        const auto wrong = decode<std::vector<std::string>>(problems.text(3));
        for (std::size_t i = 0; i + 1 < wrong.size(); i += 2) {
            summary.wrong.emplace(wrong[i], wrong[i + 1]);
        }
        store::Rows rows = db.query(R"(
            SELECT s.id, p.name, m.basis, m.revision, best, report, time_ns, measured_at,
                last_measured_ms, failed, figures
            FROM series s JOIN series_summaries m ON m.series = s.id JOIN platforms p ON p.id = s.platform
            WHERE s.kernel = ? AND s.problem = ?)",
                                    kernel, summary.problem);
        while (rows.next()) {
            ProblemSummary::Series series{
                rows.integer(0), rows.text(1),
                SeriesSummary{rows.integer(2), rows.integer(3), rows.text(4), rows.text(5),
                              rows.optional_real(6), rows.optional_text(7), rows.integer(8),
                              lines_of(rows.text(9))}};
            if (read_figures(rows.text(10), summary.settings.size(), series)) {
                summary.series.push_back(std::move(series));
            }
        }
        visit(std::move(summary));
    }
}

} // namespace crosstune::queries
