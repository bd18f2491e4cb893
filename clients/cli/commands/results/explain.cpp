#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/figure_option.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::cli {
namespace {

struct ExplainOptions {
    SelectionOptions selection;
    FigureOption figure;
    ConnectionOptions connection;
};

std::string value_text(const ValueOutcome& outcome) {
    return outcome.value ? to_text(*outcome.value) : "(unset)";
}

std::string basis_text(const PlatformExplanation& platform) {
    const std::string points =
        fmt::format("{}, {} failed", counted(platform.points, "point"), platform.failed);
    if (platform.reason) {
        return points + "; no importances, because " + *platform.reason;
    }
    return platform.exact ? points + "; every combination was measured"
                          : fmt::format("{}; the model predicts {:.0f}% of the variance", points,
                                        100 * platform.fit.value_or(0));
}

std::string failing_values(const ParameterEffect& parameter) {
    std::vector<std::string> values;
    for (const ValueOutcome& outcome : parameter.values) {
        if (outcome.failed == outcome.points) {
            values.push_back(value_text(outcome));
        }
    }
    return join(values);
}

TableRow row_of(const ParameterEffect& parameter) {
    const auto [worst, best] =
        std::ranges::minmax_element(parameter.values, {}, &ValueOutcome::best_efficiency);
    const double share = parameter.importance.value_or(0);
    return {parameter.name,
            parameter.importance
                ? fmt::format("{:3.0f}% {}", 100 * share, std::string(std::lround(20 * share), '#'))
                : "-",
            best->best_efficiency > 0 ? value_text(*best) : "-",
            fmt::format("{} ({:.2f})", value_text(*worst), worst->best_efficiency),
            failing_values(parameter)};
}

Document document_of(const ExplanationReport& report) {
    Document document;
    document.paragraph(title_of(report.kernel, report.version, report.problem));
    for (const PlatformExplanation& platform : report.platforms) {
        document.paragraph(platform.platform + ": " + basis_text(platform));
        std::vector<TableRow> rows{{"parameter", "importance", "fastest with",
                                    "worst value (at best)", "values that always failed"}};
        std::ranges::transform(platform.parameters, std::back_inserter(rows), row_of);
        if (rows.size() > 1) {
            document.table(rows);
        }
    }
    return document;
}

ExitCode run(const ExplainOptions& options, const std::stop_token& stop) {
    options.figure.check();
    const auto server = options.connection.connect();
    const auto report = fetch<ExplanationReport>(*server, "/v1/explain",
                                                 options.selection.query(*server, stop), stop);
    options.connection.json ? print(encode(report, 2)) : print(document_of(report));
    if (report.platforms.empty()) {
        note("nothing was measured for this problem on these platforms; `crosstune kernels` lists "
             "the problems");
        return ExitCode::failed;
    }
    if (!options.figure.path.empty()) {
        if (std::ranges::all_of(report.platforms,
                                [](const auto& one) { return one.reason.has_value(); })) {
            throw NotFound("no platform has importances, so there is nothing to draw");
        }
        options.figure.write(figures::importance_figure(report));
    }
    return ExitCode::done;
}

} // namespace

Subcommand explain_command() {
    const auto o = std::make_shared<ExplainOptions>();
    return {Topic::tuning, "explain", "Show which parameters matter on each platform",
            o->connection.after({o->selection.kernel_option(), o->selection.problem_option(),
                                 o->selection.platforms_option(), o->figure.option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
