#include "clients/cli/views/views.hpp"

#include <fmt/core.h>

namespace crosstune::cli {

void print_application(const ApplicationReport& report, const std::string& name) {
    const auto percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
    std::vector<TableRow> rows{{"  region", "time", "calls", "launch", "gain"}};
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const RegionReport& region : report.regions) {
        const std::string own = region.kernel.substr(name.size() + 1);
        rows.push_back({"  " + own, percent(region.share), std::to_string(region.calls),
                        region.changed          ? to_text(region.settings)
                        : region.reason.empty() ? trim("default " + to_text(region.settings))
                                                : "left alone",
                        region.gain ? fmt::format("{:.2f}x", *region.gain) : ""});
        if (!region.reason.empty()) {
            by_reason[region.reason].push_back(own);
        }
    }
    if (report.minor_regions > 0) {
        rows.push_back({fmt::format("  {} under 1%", report.minor_regions),
                        percent(report.minor_share), "", "left alone", ""});
    }
    print_further_table(rows);
    for (const auto& [reason, regions] : by_reason) {
        print(fmt::format("\n  {}: {}", join(regions, ", "), reason));
    }
    print("\n  " + report.verdict +
          (report.gain && !report.kept ? "; it was " + gain_text(report.gain, report.gain_interval)
                                       : ""));
}

} // namespace crosstune::cli
