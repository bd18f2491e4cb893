#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/document.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/upkeep.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct WithdrawOptions {
    WithdrawRequest request;
    std::string import;
    std::string undo;
    bool list = false;
    ConnectionOptions connection;
};

std::string selection_of(const Withdrawal& withdrawal) {
    return withdrawal.import
               ? fmt::format("import {} ({})", *withdrawal.import, withdrawal.file.value_or(""))
               : withdrawal.node;
}

void print_list(const WithdrawalsReport& report) {
    std::vector<TableRow> rows{
        {"id", "node", "platform", "since", "until", "measurements", "by", "reason"}};
    for (const Withdrawal& one : report.withdrawals) {
        rows.push_back({std::to_string(one.id), selection_of(one), one.platform,
                        one.since.value_or(""), one.until, std::to_string(one.measurements),
                        one.withdrawn_by, one.reason});
    }
    print(table_document(rows));
    rows = {{"import", "file", "kernels", "platforms", "measurements", "at", "by"}};
    for (const ImportEntry& one : report.imports) {
        rows.push_back({std::to_string(one.id), one.file, join(one.kernels), join(one.platforms),
                        std::to_string(one.measurements), one.imported_at.value_or(""),
                        one.imported_by});
    }
    print_further_table(rows);
}

void print_outcome(const Withdrawal& report, const WithdrawOptions& options) {
    const bool undone = !options.undo.empty();
    print(fmt::format("{} {} of {}",
                      undone                    ? "put back"
                      : options.request.dry_run ? "would withdraw"
                                                : "withdrew",
                      counted(report.measurements, "measurement"), selection_of(report)));
    std::vector<TableRow> rows{{"kernel", "problem", "platform", "best before", "best after"}};
    for (const ChangedBest& best : report.changed_bests) {
        rows.push_back({best.kernel + "@" + best.version.substr(0, 8), to_text(best.problem),
                        best.platform, best.was ? to_text(*best.was) : "none",
                        best.now        ? to_text(*best.now)
                        : report.import ? "none"
                                        : "none; sweep it again"});
    }
    if (rows.size() > 1) {
        print(table_document(rows));
    }
    if (!undone && report.id != 0) {
        print(fmt::format("to put them back: crosstune withdraw --undo {}{}", report.id,
                          options.connection.as_arguments()));
    }
}

void check_options(const WithdrawOptions& options) {
    const WithdrawRequest& request = options.request;
    const int modes = (request.node.empty() ? 0 : 1) + (options.import.empty() ? 0 : 1) +
                      (options.undo.empty() ? 0 : 1) + (options.list ? 1 : 0);
    if (modes != 1) {
        throw InputError("give a NODE, or else --import ID, --undo ID or --list");
    }
    if (request.node.empty() && !(request.platform + request.since + request.until).empty()) {
        throw InputError("--platform, --since and --until go with a NODE");
    }
    if (request.node.empty() && options.import.empty() &&
        (request.dry_run || !request.reason.empty())) {
        throw InputError("--reason and --dry-run go with a NODE or --import");
    }
    if (!options.undo.empty() && !parse_integer(options.undo)) {
        throw InputError(fmt::format(R"(--undo: "{}" is not a number)", options.undo));
    }
}

Request request_for(const WithdrawOptions& options) {
    const WithdrawRequest& request = options.request;
    if (!options.import.empty()) {
        return {"POST", "/v1/import-withdrawals",
                encode(ImportWithdrawRequest{options.import, request.reason, request.dry_run})};
    }
    return options.undo.empty() ? Request{"POST", "/v1/withdrawals", encode(request)}
                                : Request{"DELETE", "/v1/withdrawals/" + trim(options.undo)};
}

ExitCode run(const WithdrawOptions& options, const std::stop_token& stop) {
    check_options(options);
    const auto server = options.connection.connect(!options.list);
    if (options.list) {
        const auto report = fetch<WithdrawalsReport>(*server, "/v1/withdrawals", {}, stop);
        options.connection.json ? print(encode(report, 2)) : print_list(report);
        return ExitCode::done;
    }
    const auto report = decode<Withdrawal>(server->call(request_for(options), stop));
    options.connection.json ? print(encode(report, 2)) : print_outcome(report, options);
    return ExitCode::done;
}

} // namespace

Subcommand withdraw_command() {
    const auto o = std::make_shared<WithdrawOptions>();
    WithdrawRequest& request = o->request;
    return {
        Topic::service, "withdraw",
        "Set a faulty node's results or an import aside, or put them back",
        o->connection.after(
            {{"NODE", "", "Its name, as measurements give it", &request.node},
             {"--platform", "P", "Only this platform of it, by its whole name", &request.platform},
             {"--since", "WHEN", "A date, a time in UTC or an age (default: all)", &request.since},
             {"--until", "WHEN", "Likewise (default: now)", &request.until},
             {"--import", "ID|FILE", "Undo an import or a merge, in place of a node", &o->import},
             {"--reason", "TEXT", "Kept with the withdrawal", &request.reason},
             {"--dry-run", "", "Say what would change", &request.dry_run},
             {"--list", "", "List the withdrawals, and the imports", &o->list},
             {"--undo", "ID", "Put a withdrawal's results back", &o->undo}}),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
