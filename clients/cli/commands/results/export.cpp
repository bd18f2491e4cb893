#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/reports.hpp"
#include "system/text.hpp"
#include "tuner/exchange/exchange.hpp"

namespace crosstune::cli {
namespace {

struct ExportOptions {
    SelectionOptions selection;
    std::string format;
    std::string threshold;
    std::string output;
    ConnectionOptions connection;
};

ExitCode run(const ExportOptions& options, const std::stop_token& stop) {
    const auto server = options.connection.connect();
    Query query = options.selection.query(*server, stop);
    query["format"] = options.format;
    query["threshold"] = options.threshold;
    deliver(server->call({"GET", make_target("/v1/export", query)}, stop), options.output);
    const std::string name = split(query["kernel"], '@').front();
    for (const Recheck& recheck : fetch<StatusReport>(*server, "/v1/status", {}, stop).rechecks) {
        if (recheck.kernel == name && !recheck.checked_at) {
            note("the best for " + trim(name + " " + to_text(recheck.problem)) + " on " +
                 recheck.platform + " is stale; sweep it, and export again");
        }
    }
    return ExitCode::done;
}

} // namespace

Subcommand export_command() {
    const auto o = std::make_shared<ExportOptions>();
    const std::vector<std::string> formats = names_of(exchange::export_formats());
    return {Topic::data, "export", "Write a kernel's results for applications and other tools",
            o->connection.after(
                {o->selection.kernel_option(),
                 {"--format", "launches|settings|header|" + join(formats, "|") + "|p3",
                  "launches for `run`, settings or header for a program's own look-ups, " +
                      join_last(formats, "or") + " for every measurement, p3 for the matrix",
                  &o->format, true},
                 {"--threshold", "SHARE",
                  "The efficiency that a header's variants reach everywhere (default: 0.9)",
                  &o->threshold},
                 o->selection.problem_option(),
                 o->selection.platforms_option(),
                 {"-o,--output", "FILE", "Default: standard output", &o->output}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
