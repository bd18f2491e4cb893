#include "tuner/search/replay.hpp"
#include "clients/cli/options/command.hpp"
#include "clients/cli/options/shared_options.hpp"
#include "clients/cli/output/document.hpp"
#include "tuner/exchange/column_choices.hpp"
#include "tuner/statistics/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace crosstune::cli {
namespace {

struct ReplayCommandOptions {
    std::string file;
    std::string series;
    std::vector<std::string> learn_from;
    std::vector<std::string> columns;
    search::ReplayOptions replay;
    bool json = false;
};

std::vector<History> read_series(const std::string& file, const ReplayCommandOptions& options) {
    std::ifstream stream(file, std::ios::binary);
    if (!stream || std::filesystem::is_directory(file)) {
        throw InputError(file + ": no such file, or it cannot be read");
    }
    const exchange::ByteSource source = [&stream](char* buffer, std::size_t size) {
        return static_cast<std::size_t>(
            stream.read(buffer, static_cast<std::streamsize>(size)).gcount());
    };
    std::vector<std::string> warnings;
    std::vector<History> histories = search::read_histories(
        source, file, warnings, exchange::parse_column_choices(join(options.columns, ",")));
    std::ranges::for_each(warnings, note);
    return histories;
}

History chosen_series(const ReplayCommandOptions& options) {
    std::vector<History> all = read_series(options.file, options);
    if (all.size() == 1) {
        return std::move(all.front());
    }
    std::vector<std::string> names;
    std::vector<History*> matching;
    for (History& history : all) {
        const std::string& name = names.emplace_back(history.name.substr(options.file.size() + 2));
        if (name == options.series) {
            return std::move(history);
        }
        if (name.find(options.series) != std::string::npos) {
            matching.push_back(&history);
        }
    }
    if (matching.size() != 1) {
        throw InputError(fmt::format("{} holds several series; pick one with --series: {}",
                                     options.file, join(names, "; ")));
    }
    return std::move(*matching.front());
}

TableRow row_after(const search::ReplayReport& report, std::size_t evaluations) {
    std::vector<double> fractions;
    for (const search::ReplayRun& run : report.runs) {
        fractions.push_back(run.trace[std::min(evaluations, run.trace.size()) - 1]);
    }
    const auto percent = [](double fraction) { return fmt::format("{:.1f}%", 100 * fraction); };
    return {std::to_string(evaluations), percent(std::ranges::min(fractions)),
            percent(statistics::median(fractions)), percent(std::ranges::max(fractions))};
}

void print_report(const std::string& name, const search::ReplayReport& report) {
    print(fmt::format("{}: {}, the best at {}; {} of {}\n", name, counted(report.points, "point"),
                      time_text(report.optimum_ns), counted(report.runs.size(), "run"),
                      report.strategy));
    std::size_t longest = 0;
    std::size_t reached = 0;
    for (const search::ReplayRun& run : report.runs) {
        longest = std::max(longest, run.trace.size());
        reached += run.reached ? 1 : 0;
    }
    std::vector<TableRow> rows{{"evaluations", "worst run", "median", "best run"}};
    for (std::size_t evaluations = 1; evaluations < longest; evaluations *= 2) {
        rows.push_back(row_after(report, evaluations));
    }
    rows.push_back(row_after(report, longest));
    print(table_document(rows));
    print(fmt::format("\n{} of {} reached {:g}% of the optimum{}", reached,
                      counted(report.runs.size(), "run"), 100 * report.target,
                      report.median_reached
                          ? fmt::format("; the median took {} evaluation{}", *report.median_reached,
                                        *report.median_reached == 1 ? "" : "s")
                          : ""));
}

ExitCode run(const ReplayCommandOptions& options, const std::stop_token& stop) {
    const History replayed = chosen_series(options);
    std::vector<History> sources;
    for (const std::string& file : options.learn_from) {
        std::ranges::move(read_series(file, options), std::back_inserter(sources));
    }
    // A file of several platforms can be both, and then the replayed one is left out.
    if (replayed.name != options.file) {
        std::erase_if(sources, [&](const History& source) { return source.name == replayed.name; });
    }
    if (!sources.empty() && !search::strategy_named(options.replay.strategy).uses_sources) {
        std::vector<search::StrategyKind> learners = search::strategy_table();
        std::erase_if(learners,
                      [](const search::StrategyKind& kind) { return !kind.uses_sources; });
        note(fmt::format("{} does not learn from other results; {} do", options.replay.strategy,
                         join_last(names_of(learners), "and")));
    }
    const search::ReplayReport report =
        search::replay(search::Recording(replayed), sources, options.replay, stop);
    if (options.json) {
        print(search::replay_json(report));
    } else {
        print_report(replayed.name, report);
    }
    return ExitCode::done;
}

} // namespace

Subcommand replay_command() {
    const auto o = std::make_shared<ReplayCommandOptions>();
    search::ReplayOptions& r = o->replay;
    return {
        Topic::tuning,
        "replay",
        "Run a search strategy against recorded results",
        {
            {"FILE", "", "Results in any format that `import` reads", &o->file, true},
            {"--learn-from", "FILE", "Results from elsewhere; repeatable", &o->learn_from},
            strategy_option(r.strategy),
            {"--budget", "N", "Evaluations in each run (default: 200)", &r.budget},
            {"--seeds", "N", "How many runs (default: 20)", &r.seeds},
            {"--seed", "N", "The first run's seed (default: 1)", &r.first_seed},
            {"--batch", "N", "Proposals taken before their results are told (default: 1)",
             &r.batch},
            {"--target", "F", "The fraction of the optimum to reach (default: 0.95)", &r.target},
            {"--stop-at-target", "", "End each run there", &r.stop_at_target},
            {"--sample", "N", "Learn from N random points of each source", &r.sample},
            {"--shuffle", "", "Shuffle each source's times, as a control", &r.shuffle},
            {"--series", "NAME", "Which one, if FILE holds several; a part of its name will do",
             &o->series},
            {"--column", "HEADING=ROLE", "What a column of each file holds, as for `import`",
             &o->columns},
            {"--json", "", "Print JSON", &o->json},
        },
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
