#include "clients/cli/options/command.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"
#include "tuner/analysis/scores/table_scores.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace crosstune::cli {
namespace {

struct ScoreOptions {
    std::string file;
    std::string baseline;
    std::string column;
    bool higher_is_better = false;
    bool lower_is_better = false;
    bool json = false;
};

[[noreturn]] void refuse_unreadable(const std::string& name) {
    throw InputError(fmt::format("cannot read {}: {}", name, std::strerror(errno)));
}

/// Signals go to another thread, so a plain read from a terminal or a pipe would outlast Ctrl-C.
std::size_t read_some(int fd, const std::string& name, char* bytes, std::size_t size,
                      const std::stop_token& stop) {
    for (pollfd ready{fd, POLLIN, 0}; !stop.stop_requested();) {
        if (::poll(&ready, 1, 100) > 0) {
            const ssize_t count = ::read(fd, bytes, size);
            if (count < 0) {
                refuse_unreadable(name);
            }
            return static_cast<std::size_t>(count);
        }
    }
    throw Interrupted();
}

std::optional<exchange::Better> ask_which_is_better(const std::string& file,
                                                    const std::stop_token& stop) {
    while (::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0) {
        note("in " + file + ", is higher better (rates) or lower (times)? [h/l]");
        std::string line(256, '\0');
        line.resize(read_some(STDIN_FILENO, "the answer", line.data(), line.size(), stop));
        if (line.empty()) {
            break;
        }
        const std::string answer = lower_case(trim(line));
        if (answer == "h" || answer == "higher") {
            return exchange::Better::higher;
        }
        if (answer == "l" || answer == "lower") {
            return exchange::Better::lower;
        }
    }
    return std::nullopt;
}

exchange::Better which_is_better(const ScoreOptions& options, const analysis::TableLayout& layout,
                                 const std::stop_token& stop) {
    if (options.lower_is_better && layout.is_efficiency) {
        throw InputError(options.file + " holds efficiencies, so --lower-is-better cannot apply");
    }
    if (options.higher_is_better || options.lower_is_better) {
        const exchange::Better given =
            options.higher_is_better ? exchange::Better::higher : exchange::Better::lower;
        if (layout.better.value_or(given) != given) {
            note(options.file + ": following the flag, though the header suggests the opposite");
        }
        return given;
    }
    if (const auto better =
            layout.better ? layout.better : ask_which_is_better(options.file, stop)) {
        return *better;
    }
    throw InputError(options.file + ": the header does not say whether higher or lower is better; "
                                    "add --higher-is-better or --lower-is-better");
}

void show(const ScoreOptions& options, const analysis::TableResults& results,
          exchange::Better better) {
    const char* direction =
        better == exchange::Better::higher ? "; higher is better" : "; lower is better";
    if (results.is_cross_applied) {
        PortabilityReport report = analysis::score_cross_applied(results);
        report.baseline += direction;
        options.json ? print(encode(report, 2)) : print_portability_scores(report);
        return;
    }
    std::vector<ScoreReport> reports = analysis::score_table(results, options.baseline);
    for (ScoreReport& report : reports) {
        report.baseline += direction;
    }
    if (options.json) {
        print(encode(analysis::merge_reports(reports), 2));
        return;
    }
    for (const ScoreReport& report : reports) {
        if (&report != &reports.front()) {
            print();
        }
        print(score_document(report));
    }
}

ExitCode run(const ScoreOptions& options, const std::stop_token& stop) {
    if (options.higher_is_better && options.lower_is_better) {
        throw InputError("give only one of --higher-is-better and --lower-is-better");
    }
    const Descriptor file(::open(options.file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) {
        refuse_unreadable(options.file);
    }
    exchange::CsvTable table(
        options.file,
        [&](char* bytes, std::size_t size) {
            return read_some(file.get(), options.file, bytes, size, stop);
        },
        analysis::is_results_header);
    const analysis::TableLayout layout = analysis::find_layout(table, options.column);
    if (layout.settings_from && !options.baseline.empty() && options.baseline != "best") {
        table.refuse(table.header(), *layout.settings_from,
                     "this asks for portability efficiency, whose baseline is each "
                     "implementation's own best; leave out --baseline");
    }
    const exchange::Better better = which_is_better(options, layout, stop);
    const analysis::TableResults results = analysis::read_results(table, layout, better);
    std::ranges::for_each(results.notes, note);
    show(options, results, better);
    return ExitCode::done;
}

} // namespace

Subcommand score_command() {
    const auto o = std::make_shared<ScoreOptions>();
    return {
        Topic::portability,
        "score",
        "Score the portability of the implementations in a table of results",
        {{"FILE", "", "A CSV file, with a row for each result or each platform", &o->file, true},
         {"--baseline", "best|NAME|peak",
          "The best of those compared (the default), one implementation, or the table's peaks",
          &o->baseline},
         {"--higher-is-better", "", "The figures are rates", &o->higher_is_better},
         {"--lower-is-better", "", "The figures are times", &o->lower_is_better},
         {"--column", "HEADING", "The column of results, if there are several", &o->column},
         {"--json", "", "Print JSON", &o->json}},
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
