#include "clients/cli/views/report_pictures.hpp"

#include "schema/protocol/fetch.hpp"
#include "schema/reports/explanation.hpp"
#include "tuner/analysis/roofline.hpp"
#include "tuner/package/package.hpp"

#include <fmt/core.h>

#include <set>

namespace crosstune::cli {
namespace {

/// By kernel, and then by column.
using Shares = std::map<std::string, std::map<std::string, double>>;

std::vector<TableRow> rows_of(const Shares& shares) {
    std::set<std::string> columns;
    for (const auto& [kernel, cells] : shares) {
        for (const auto& [column, share] : cells) {
            columns.insert(column);
        }
    }
    std::vector<TableRow> rows{{"kernel"}};
    rows.front().insert(rows.front().end(), columns.begin(), columns.end());
    for (const auto& [kernel, cells] : shares) {
        TableRow& row = rows.emplace_back(TableRow{kernel});
        for (const std::string& column : columns) {
            row.emplace_back(cells.contains(column) ? fmt::format("{:.2f}", cells.at(column))
                                                    : "-");
        }
    }
    return rows;
}

class Pictures {
public:
    Pictures(Transport& server, const std::stop_token& stop) : server_(server), stop_(stop) {
        const auto devices = fetch<RooflineReport>(server_, "/v1/roofline", {}, stop_).devices;
        for (const Platform& platform :
             fetch<PlatformsReport>(server_, "/v1/platforms", {}, stop_).platforms) {
            if (const auto found = devices.find(device_name(platform)); found != devices.end()) {
                roofs_[platform.name] = found->second;
            }
        }
    }

    void add(const Kernel& kernel, const Problem& problem, const std::string& platforms) {
        const Query query{
            {"kernel", kernel.name}, {"problem", to_text(problem)}, {"platforms", platforms}};
        const std::string label =
            problem == kernel.problem ? kernel.name : kernel.name + " " + to_text(problem);
        for (const auto& [platform, time_ns] :
             fetch<MatrixReport>(server_, "/v1/matrix", query, stop_).best_time_ns) {
            add_share_of_peak(kernel, problem, label, platform, time_ns);
        }
        for (const auto& platform :
             fetch<ExplanationReport>(server_, "/v1/explain", query, stop_).platforms) {
            for (const ParameterEffect& parameter : platform.parameters) {
                for (const ValueOutcome& outcome : parameter.values) {
                    if (outcome.value) {
                        effects_[parameter.name][platform.platform][label]
                                [parameter.name + "=" + to_text(*outcome.value)] =
                                    outcome.best_efficiency;
                    }
                }
            }
        }
    }

    [[nodiscard]] Document document() const {
        Document document;
        if (!of_bandwidth_.empty()) {
            document.heading(2, "Share of peak bandwidth");
            document.paragraph(
                "For the kernels that memory bounds: the bytes that each declares, over its best "
                "time, against the bandwidth that the device has for its mix of reads and writes.");
            document.bars(rows_of(of_bandwidth_));
        }
        if (!of_arithmetic_.empty()) {
            document.heading(2, "Share of peak arithmetic");
            document.paragraph("For the kernels whose flops take longer than their bytes.");
            document.bars(rows_of(of_arithmetic_));
        }
        add_effect(document, "collapse", "The effect of collapse");
        add_effect(document, "form", "The effect of each directive form");
        return document;
    }

private:
    void add_share_of_peak(const Kernel& kernel, const Problem& problem, const std::string& label,
                           const std::string& platform, double time_ns) {
        const auto roofs = roofs_.find(platform);
        const std::string bandwidth = to_text(Roof::bandwidth);
        if (roofs == roofs_.end() || !roofs->second.contains(bandwidth)) {
            return;
        }
        const double moving_ns =
            analysis::roofline_time_ns(kernel, problem, analysis::roofs_among(roofs->second, false))
                .value_or(0);
        const double least_ns =
            analysis::roofline_time_ns(kernel, problem, roofs->second).value_or(0);
        (least_ns > moving_ns ? of_arithmetic_ : of_bandwidth_)[label][platform] =
            least_ns / time_ns;
    }

    void add_effect(Document& document, const char* parameter, const char* title) const {
        const auto found = effects_.find(parameter);
        if (found == effects_.end()) {
            return;
        }
        document.heading(2, title);
        document.paragraph(
            "The fastest variant found with each value, as a share of the fastest of "
            "all. A search spends less on what looks slow, so a low share may be "
            "too low; a dash was not tried.");
        for (const auto& [platform, shares] : found->second) {
            document.heading(3, platform);
            document.bars(rows_of(shares));
        }
    }

    Transport& server_;
    const std::stop_token& stop_;
    std::map<std::string, Roofs> roofs_;
    Shares of_bandwidth_;
    Shares of_arithmetic_;
    /// By parameter, and then by platform.
    std::map<std::string, std::map<std::string, Shares>> effects_;
};

} // namespace

Document report_pictures(Transport& server, const std::vector<KernelEntry>& kernels,
                         const std::vector<std::string>& platforms, const std::stop_token& stop) {
    Pictures pictures(server, stop);
    for (const KernelEntry& entry : kernels) {
        // Under the same name, other code may do other work.
        const auto package = package::suite_package(entry.name);
        if (!package || !is_portable(package->kernel) || entry.problems.empty() ||
            package::version_of(*package) != entry.version) {
            continue;
        }
        const Problem& own = package->kernel.problem;
        pictures.add(package->kernel, contains(entry.problems, own) ? own : entry.problems.front(),
                     join(platforms, ","));
    }
    return pictures.document();
}

} // namespace crosstune::cli
