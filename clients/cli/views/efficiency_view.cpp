#include "clients/cli/views/views.hpp"
#include "tuner/analysis/roofline.hpp"

#include <fmt/core.h>

namespace crosstune::cli {

Document efficiency_document(const EfficiencyReport& efficiency) {
    Document document;
    document.paragraph(trim(
        fmt::format("application {} {}", efficiency.application, to_text(efficiency.problem))));
    document.append(score_document(efficiency));
    std::vector<TableRow> rows{{"fastest known on", "implementation", "platform", "time", "since"}};
    for (const RecordEntry& record : efficiency.records) {
        rows.push_back({record.device, title_of(record.kernel, record.version, {}), record.platform,
                        time_text(record.time_ns), record.since});
    }
    if (rows.size() > 1) {
        document.table(rows);
    }
    return document;
}

Document roofline_document(const RooflineReport& roofline) {
    std::vector<TableRow> rows{{"device", "bandwidth (GB/s)", "FP32 (GFLOP/s)", "FP64 (GFLOP/s)",
                                "bandwidth by the share written"}};
    for (const auto& [device, roofs] : roofline.devices) {
        TableRow& row = rows.emplace_back(TableRow{device});
        for (const std::string& roof : names_of_values(Roof{})) {
            row.emplace_back(roofs.contains(roof) ? fmt::format("{:.1f}", roofs.at(roof) / 1e9)
                                                  : "-");
        }
        std::vector<std::string> mixes;
        for (const auto& [percent, rate] : analysis::bandwidths_by_percent_written(roofs)) {
            mixes.push_back(fmt::format("{:.1f} at {}%", rate / 1e9, percent));
        }
        row.emplace_back(join(mixes));
    }
    return table_document(rows);
}

} // namespace crosstune::cli
