#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/document.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/reports.hpp"

#include <algorithm>

namespace crosstune::cli {
namespace {

TableRow kernel_row(const KernelEntry& kernel) {
    std::vector<std::string> problems;
    for (const Problem& problem : kernel.problems) {
        problems.push_back(problem.empty() ? "none" : to_text(problem));
    }
    std::vector<std::string> earlier;
    for (std::size_t i = 1; i < kernel.versions.size(); ++i) {
        earlier.push_back(kernel.versions[i].substr(0, 8));
    }
    return {kernel.name,         kernel.version.substr(0, 8),
            kernel.language,     std::to_string(kernel.measurements),
            join(problems, " "), join(earlier, " ")};
}

ExitCode run(const ConnectionOptions& connection, const std::stop_token& stop) {
    const auto report = fetch<KernelsReport>(*connection.connect(), "/v1/kernels", {}, stop);
    if (connection.json) {
        print(encode(report, 2));
        return ExitCode::done;
    }
    std::vector<TableRow> rows{
        {"kernel", "version", "language", "measurements", "problems", "other versions"}};
    std::ranges::transform(report.kernels, std::back_inserter(rows), kernel_row);
    if (report.kernels.empty()) {
        print("Nothing has been swept yet.");
    } else {
        print(table_document(rows));
    }
    print("\nThe suite, for `crosstune sweep NAME`: " + join(report.suite));
    return ExitCode::done;
}

} // namespace

Subcommand kernels_command() {
    const auto o = std::make_shared<ConnectionOptions>();
    return {Topic::kernels, "kernels", "List the kernels in the database, and the suite",
            o->after({}), [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
