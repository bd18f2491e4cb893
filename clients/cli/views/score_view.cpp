#include "clients/cli/views/views.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

std::string share_text(std::optional<double> share) {
    return share ? fmt::format("{:.4f}", *share) : "-";
}

TableRow means_row(const std::string& label, const Means& means) {
    return {label, share_text(means.score), share_text(means.harmonic),
            fmt::format("{} of {}", means.coverage.supported, means.coverage.platforms)};
}

std::vector<TableRow> means_table(const ScoreReport& report) {
    std::vector<TableRow> rows{{"implementation", "score", "harmonic", "platforms"}};
    for (const ImplementationScore& score : report.implementations) {
        rows.push_back(means_row(score.name, score));
        for (const auto& [device_class, means] : score.by_class) {
            rows.push_back(means_row("  " + device_class, means));
        }
    }
    return rows;
}

std::vector<TableRow> efficiency_table(const ScoreReport& report) {
    std::vector<TableRow> rows{{"efficiency on"}};
    for (const ImplementationScore& score : report.implementations) {
        rows.front().emplace_back(score.name);
    }
    for (const std::string& platform : report.platforms) {
        TableRow& row = rows.emplace_back(TableRow{platform});
        for (const ImplementationScore& score : report.implementations) {
            row.emplace_back(share_text(score.efficiency.at(platform)));
        }
    }
    return rows;
}

std::string remarks_on(const ScoreReport& report) {
    std::vector<std::string> lines;
    for (const ImplementationScore& score : report.implementations) {
        std::vector<std::string> beaten;
        std::ranges::copy_if(report.platforms, std::back_inserter(beaten),
                             [&](const std::string& on) { return score.efficiency.at(on) > 1.0; });
        if (!beaten.empty()) {
            lines.push_back(fmt::format("{} beats the baseline on {}", score.name, join(beaten)));
        }
    }
    for (const std::string& platform : report.platforms) {
        if (std::ranges::none_of(report.implementations, [&](const ImplementationScore& score) {
                return score.efficiency.at(platform).has_value();
            })) {
            lines.push_back("nothing runs on " + platform + ", so every harmonic mean is 0");
        }
    }
    if (!report.without_baseline.empty()) {
        lines.push_back("left out, having no baseline: " + join(report.without_baseline));
    }
    return join(lines, "\n");
}

std::string cell_text(const Cell& cell) {
    return cell.status == CellStatus::measured ? share_text(cell.efficiency)
           : cell.status == CellStatus::failed ? "failed"
                                               : "missing";
}

void print_cells(const std::string& title, const MatrixReport& matrix) {
    print("\n" + title + ": on each platform (column) with another's settings (row)");
    std::vector<TableRow> rows{{"settings from"}};
    TableRow means{"mean"};
    auto cell = matrix.cells.begin();
    for (const std::string& source : matrix.platforms) {
        rows.front().emplace_back(source);
        TableRow& row = rows.emplace_back(TableRow{source});
        for (const std::string& destination : matrix.platforms) {
            row.emplace_back(source == destination ? "" : cell_text(*cell++));
        }
        row.emplace_back(share_text(matrix.by_source.at(source)));
        means.emplace_back(share_text(matrix.by_destination.at(source)));
    }
    rows.front().emplace_back("mean");
    rows.push_back(means);
    print(table_document(rows));
    for (const Cell& beating : matrix.cells) {
        if (beating.raw_efficiency > 1.0) {
            print(fmt::format("the settings from {} beat {}'s own", beating.source,
                              beating.destination));
        }
    }
    if (!matrix.without_best.empty()) {
        print("left out, being unsupported: " + join(matrix.without_best));
    }
}

std::string title_of(const PortabilityScore& score) {
    return score.name + (score.problem.empty() ? "" : " (" + score.problem + ")");
}

} // namespace

Document score_document(const ScoreReport& report) {
    const std::string problem =
        report.implementations.empty() ? "" : report.implementations.front().problem;
    Document document;
    document.paragraph((problem.empty() ? "" : "problem: " + problem + "\n") +
                       "baseline: " + report.baseline);
    document.table(means_table(report));
    document.paragraph(
        "score: arithmetic mean over the supported platforms; harmonic: 0 unless all are");
    document.table(efficiency_table(report));
    document.paragraph(remarks_on(report));
    return document;
}

void print_portability_scores(const PortabilityReport& report) {
    print("baseline: " + report.baseline + "\n");
    std::vector<TableRow> rows{{"implementation", "score", "harmonic", "cells"}};
    for (const PortabilityScore& score : report.implementations) {
        rows.push_back(
            {title_of(score), share_text(score.matrix.score), share_text(score.harmonic),
             fmt::format("{} of {}", score.matrix.scored_cells, score.matrix.cells.size())});
    }
    print(table_document(rows));
    for (const PortabilityScore& score : report.implementations) {
        print_cells(title_of(score), score.matrix);
    }
}

} // namespace crosstune::cli
