#include "clients/cli/options/connection.hpp"
#include "clients/cli/views/report_pictures.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "system/dates.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

/// Advice reads every measurement once for each source, and its table grows with their square.
constexpr std::size_t most_platforms_advised = 12;

struct ReportOptions {
    std::vector<std::string> kernels;
    SelectionOptions selection;
    std::string format;
    std::string output;
    ConnectionOptions connection;
};

class Reporter {
public:
    Reporter(Transport& server, const std::stop_token& stop) : server_(server), stop_(stop) {}

    template <class Report>
    Report get(const char* path, const Query& query = {}) {
        return fetch<Report>(server_, path, query, stop_);
    }

    void add_kernel(const Query& query) {
        const auto matrix = get<MatrixReport>("/v1/matrix", query);
        document.heading(2, title_of(matrix.kernel, matrix.version, matrix.problem));
        if (matrix.platforms.empty()) {
            document.paragraph("No platform has a best.");
            return;
        }
        add_bests(matrix, query);
        if (matrix.platforms.size() > 1) {
            document.heading(3, "What a move costs");
            document.figure(figures::matrix_figure(matrix));
            document.append(matrix_document(matrix));
            add_moves(matrix, query);
            document.heading(3, "Portable settings");
            Query with_best = query;
            with_best["platforms"] = join(matrix.platforms, ",");
            const auto portable = get<PortableReport>("/v1/portable", with_best);
            document.figure(figures::cascade_figure(portable, matrix));
            document.append(portable_document(portable));
        }
        const auto explained = get<ExplanationReport>("/v1/explain", query);
        if (std::ranges::any_of(explained.platforms, [](const auto& one) { return !one.reason; })) {
            document.figure(figures::importance_figure(explained));
        }
    }

    /// A section that has no data to stand on is left out.
    void add_efficiency(const std::string& title, const Query& query,
                        std::size_t least_implementations) {
        EfficiencyReport report;
        try {
            report = get<EfficiencyReport>("/v1/efficiency", query);
        } catch (const NotFound&) {
            return;
        } catch (const InputError&) {
            return;
        }
        if (report.implementations.size() >= least_implementations) {
            document.heading(2, title);
            document.append(efficiency_document(report));
        }
    }

    Document document;

private:
    void add_bests(const MatrixReport& matrix, Query query) {
        query.erase("platforms");
        std::vector<TableRow> rows{{"platform", "time", "gain over the default", "best settings"}};
        Document fronts;
        for (const std::string& platform : matrix.platforms) {
            query["platform"] = platform;
            const auto best = get<BestReport>("/v1/best", query);
            rows.push_back({platform, time_text(best.time_ns.value_or(0)),
                            gain_text(best.gain, best.gain_interval), to_text(best.settings)});
            if (!best.front.empty()) {
                fronts.heading(3, "What less energy costs on " + platform);
                fronts.figure(figures::front_figure(best));
                fronts.table(front_rows(best.front));
            }
        }
        document.table(rows);
        document.append(fronts);
    }

    void add_moves(const MatrixReport& matrix, Query query) {
        if (matrix.platforms.size() > most_platforms_advised) {
            document.paragraph(
                "With this many platforms, ask `crosstune advise` about the moves that matter.");
            return;
        }
        std::vector<TableRow> rows{
            {"from", "to", "same settings", "best near-tie", "advice", "main cause"}};
        for (const std::string& source : matrix.platforms) {
            query["from"] = source;
            for (const Move& move : get<AdviceReport>("/v1/advice", query).moves) {
                const Cause* cause = move.causes.empty() || !move.causes.front().loss
                                         ? nullptr
                                         : &move.causes.front();
                rows.push_back(
                    {source, move.destination, efficiency_cell(move.efficiency),
                     efficiency_cell(move.near_tie ? std::optional(move.near_tie->efficiency)
                                                   : std::nullopt),
                     to_text(move.action),
                     cause == nullptr ? ""
                                      : fmt::format("{}: {}, not {}", cause->parameter,
                                                    to_text(cause->source_value),
                                                    to_text(cause->destination_value))});
            }
        }
        document.heading(3, "What to do about it");
        document.table(rows);
    }

    Transport& server_;
    const std::stop_token& stop_;
};

bool wants_html(const ReportOptions& options) {
    if (!contains(std::vector<std::string>{"", "html", "markdown", "md"}, options.format)) {
        throw InputError("--format: give html or markdown");
    }
    return options.format.empty() ? !lower_case(options.output).ends_with(".md")
                                  : options.format == "html";
}

/// Markdown cannot hold them, so they go in a folder beside its file. Returns the folder's name.
std::string write_figures(const Document& document, const std::filesystem::path& report) {
    // Not beside a device or a pipe.
    if (report.empty() || std::filesystem::is_other(report)) {
        return "";
    }
    const std::string folder = report.stem().string() + "-figures";
    for (const Document::Block& block : document.blocks) {
        if (block.figure) {
            deliver(block.figure->svg, report.parent_path() / folder / block.figure->file_name());
        }
    }
    return folder;
}

ExitCode run(ReportOptions& options, const std::stop_token& stop) {
    check_not_of_other_kind(options.output, "");
    const bool html = wants_html(options);
    const auto server = options.connection.connect();
    Reporter reporter(*server, stop);
    const std::vector<KernelEntry> entries = reporter.get<KernelsReport>("/v1/kernels").kernels;
    const bool whole = options.kernels.empty();
    if (entries.empty()) {
        throw NotFound("there is nothing to report: sweep a kernel, or import results");
    }
    if (whole && !options.selection.problem.empty()) {
        throw InputError("--problem needs a KERNEL");
    }
    Document& document = reporter.document;
    document.heading(1, "Performance portability report");
    document.paragraph(fmt::format("Written by crosstune {} on {}. A version called \"imported\" "
                                   "was measured by another tool.",
                                   product_version(), timestamp_text(now_ms())));
    std::vector<std::string> reported = options.kernels;
    if (whole) {
        const auto overall = reporter.get<MatrixReport>(
            "/v1/matrix",
            {{"kernels", "all"}, {"platforms", join(options.selection.platforms, ",")}});
        reported = keys_of(overall.by_kernel);
        if (reported.size() > 1 && overall.scored_cells > 0) {
            document.heading(2, "All kernels");
            document.figure(figures::matrix_figure(overall));
            document.append(matrix_document(overall));
        }
        document.append(report_pictures(*server, entries, options.selection.platforms, stop));
    }
    std::vector<std::string> applications;
    for (const std::string& kernel : reported) {
        options.selection.kernel = kernel;
        const Query query = options.selection.query(*server, stop);
        reporter.add_kernel(query);
        const auto entry =
            std::ranges::find(entries, split(query.at("kernel"), '@').front(), &KernelEntry::name);
        if (entry != entries.end() && entry->name == kernel && entry->problems.size() > 1) {
            document.paragraph(fmt::format("{} has {}, which --problem shows.", entry->name,
                                           counted(entry->problems.size() - 1, "other problem")));
        }
        if (entry != entries.end() && !contains(applications, entry->application)) {
            applications.push_back(entry->application);
        }
    }
    if (const auto roofline = reporter.get<RooflineReport>("/v1/roofline");
        !roofline.devices.empty()) {
        document.heading(2, "Measured rooflines");
        document.figure(figures::roofline_figure(roofline, reporter.get<RatesReport>("/v1/rates")));
        document.append(roofline_document(roofline));
    }
    for (const std::string& application : applications) {
        Query query{{"application", application},
                    {"problem", options.selection.problem},
                    {"baseline", "known"}};
        reporter.add_efficiency("Application efficiency: " + application, query, 2);
        query["baseline"] = "roofline";
        reporter.add_efficiency("Architectural efficiency: " + application, query, 1);
    }
    const std::string text =
        html ? to_html(document) : to_markdown(document, write_figures(document, options.output));
    if (!options.connection.json || !options.output.empty()) {
        deliver(text, options.output);
    }
    if (options.connection.json) {
        print(encode(Query{{"format", html ? "html" : "markdown"},
                           {options.output.empty() ? "text" : "file",
                            options.output.empty() ? text : options.output}},
                     2));
    }
    return ExitCode::done;
}

} // namespace

Subcommand report_command() {
    const auto o = std::make_shared<ReportOptions>();
    return {Topic::portability, "report",
            "Write bests, matrices, advice and scores as one HTML or Markdown file",
            o->connection.after(
                {{"KERNEL", "", "Default: all in the database", &o->kernels},
                 o->selection.problem_option(),
                 o->selection.platforms_option(),
                 {"--format", "F",
                  "html or markdown (default: html, unless the output ends in .md)", &o->format},
                 {"-o,--output", "FILE", "Default: standard output", &o->output}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
