#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/sweeps/workload.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune::cli {
namespace {

struct CompareOptions : SweepOptions {
    std::string old_kernel;
    std::string new_kernel;
    std::string problem;
    std::string budget;
    std::string fail_over;
    std::string format;
};

/// A name means the version most recently submitted, which sweeping the old one would change.
Problem pin_new_version(CompareOptions& options, const std::stop_token& stop) {
    if (const auto package = local_package(options.new_kernel)) {
        return complete_problem(package->kernel, parse_problem(options.problem));
    }
    const auto known =
        fetch<MatrixReport>(*options.connection.connect(), "/v1/matrix",
                            {{"kernel", options.new_kernel}, {"problem", options.problem}}, stop);
    options.new_kernel = known.kernel + "@" + known.version;
    return known.problem;
}

/// Runs one version's bests in the other, where its space has them.
void offer_bests(SweepSession& session, const SweepReport& from, const SweepReport& to) {
    MeasureRequest request{.kernel = to.kernel + "@" + to.version, .only_if_valid = true};
    for (const SweepResult& own : to.results) {
        for (const SweepResult& other : from.results) {
            if (own.platform == other.platform && own.settings && other.settings &&
                own.settings != other.settings) {
                request.problem = own.problem;
                request.wanted.push_back({own.platform, *other.settings});
            }
        }
    }
    if (!request.wanted.empty()) {
        session.finish(session.submit({"POST", "/v1/rounds", encode(request)}));
    }
}

CompareReport report_on(const std::string& old_kernel, const SweepReport& sweep, double limit) {
    CompareReport report{old_kernel, sweep.kernel + "@" + sweep.version};
    for (const SweepResult& result : sweep.results) {
        if (!result.comparison) {
            report.errors.push_back(
                result.platform + ": " +
                result.error.value_or(result.state == JobState::done
                                          ? "no variant of the new version is correct"
                                          : "no agent ran it"));
            continue;
        }
        const auto [low, high] = result.comparison->interval;
        report.results.push_back({*result.comparison, result.platform, result.problem,
                                  low > 1    ? "slower"
                                  : high < 1 ? "faster"
                                             : "no change found",
                                  low > 1 && result.comparison->ratio > 1 + limit});
    }
    return report;
}

Document comparison_document(const CompareReport& report, const std::string& limit) {
    const auto brief = [](const std::string& reference) {
        return reference.substr(0, reference.rfind('@') + 9);
    };
    Document document;
    document.paragraph(fmt::format("{} against {}{}, each with its own best settings",
                                   brief(report.new_kernel), brief(report.old_kernel),
                                   report.results.empty() || report.results[0].problem.empty()
                                       ? ""
                                       : " at " + to_text(report.results[0].problem)));
    std::vector<TableRow> rows{{"platform", "old", "new", "new over old", "verdict"}};
    for (const CompareResult& result : report.results) {
        rows.push_back({result.platform, time_text(result.old_time_ns),
                        time_text(result.new_time_ns),
                        fmt::format("{:.3f} (95%: {:.3f} to {:.3f})", result.ratio,
                                    result.interval.low, result.interval.high),
                        result.verdict + (result.fails ? ", by over " + limit : "")});
    }
    document.table(rows);
    document.paragraph(join(report.errors, "\n"));
    return document;
}

ExitCode run(CompareOptions& options, const std::stop_token& stop) {
    if (!contains(std::array{"", "text", "markdown"}, options.format) ||
        (options.connection.json && !options.format.empty())) {
        throw InputError("--format: give text or markdown, or else --json");
    }
    const auto limit = options.fail_over.empty() ? HUGE_VAL : parse_share(options.fail_over);
    options.request.problems = {pin_new_version(options, stop)};
    if (!options.budget.empty()) {
        options.request.budget = options.budget;
    }
    SweepOptions before = options;
    SweepOptions after = options;
    before.kernel = options.old_kernel;
    after.kernel = options.new_kernel;
    const auto old_sweep = one_kernel(before);
    const auto new_sweep = one_kernel(after);
    SweepSession session(options.connection, before.node.hosts_suffice ? after.node : before.node,
                         stop);
    before.request.keeps_latest = true;
    after.request.keeps_latest = !after.request.bundle;
    SweepReport earlier;
    try {
        earlier = old_sweep->run(session, before).sweeps.at(0);
    } catch (const InputError& error) {
        throw InputError(std::string("OLD: ") + error.what());
    }
    const SweepReport later = new_sweep->run(session, after).sweeps.at(0);
    // Otherwise the luckier search would pass for the faster version.
    offer_bests(session, later, earlier);
    offer_bests(session, earlier, later);
    after.request.budget = std::string("1");
    after.request.against = earlier.kernel + "@" + earlier.version;
    const CompareReport report =
        report_on(after.request.against, new_sweep->run(session, after).sweeps.at(0), limit);

    if (options.connection.json) {
        print(encode(report, 2));
    } else if (options.format == "markdown") {
        deliver(to_markdown(comparison_document(report, options.fail_over)), "");
    } else {
        print(comparison_document(report, options.fail_over));
    }
    return report.errors.empty() && std::ranges::none_of(report.results, &CompareResult::fails)
               ? ExitCode::done
               : ExitCode::failed;
}

} // namespace

Subcommand compare_command() {
    const auto o = std::make_shared<CompareOptions>();
    return {
        Topic::tuning, "compare", "Time two versions of a kernel in turns, each with its own best",
        o->connection.after({
            {"OLD", "", "A folder, or NAME@HASH", &o->old_kernel, true},
            {"NEW", "", "Likewise", &o->new_kernel, true},
            {"--fail-over", "3%", "Exit with 1 if NEW is slower by more than this", &o->fail_over},
            {"--format", "text|markdown", "Markdown suits a pull request", &o->format},
            {"--problem", "n=1,m=2", "Sizes in place of NEW's own", &o->problem},
            {"--platform", "P", "Only this platform; repeatable (default: all with an agent)",
             &o->request.platforms},
            {"--budget", "200|30s", "For the search of each, as in sweep", &o->budget},
            o->node.config_option(),
            o->node.state_option(),
        }),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
