#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/document.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/tokens.hpp"

namespace crosstune::cli {
namespace {

struct AuditOptions {
    Query query;
    ConnectionOptions connection;
};

ExitCode run(const AuditOptions& options, const std::stop_token& stop) {
    const auto report =
        fetch<AuditReport>(*options.connection.connect(), "/v1/audit", options.query, stop);
    std::vector<TableRow> rows{{"entry", "time", "who", "token", "action"}};
    for (const AuditEntry& entry : report.entries) {
        rows.push_back({std::to_string(entry.id), entry.at, entry.who,
                        entry.token ? std::to_string(*entry.token) : "local", entry.action});
    }
    options.connection.json ? print(encode(report, 2)) : print(table_document(rows));
    return ExitCode::done;
}

} // namespace

Subcommand audit_command() {
    const auto o = std::make_shared<AuditOptions>();
    return {Topic::service, "audit", "Show who submitted, imported or changed what, newest first",
            o->connection.after(
                {{"--who", "NAME", "Only this token's name, or this login", &o->query["who"]},
                 {"--limit", "N", "How many entries (default: 50)", &o->query["limit"]},
                 {"--before", "ENTRY", "Only those older than this entry", &o->query["before"]}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
