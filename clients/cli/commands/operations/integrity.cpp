#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/upkeep.hpp"
#include "system/errors.hpp"

namespace crosstune::cli {
namespace {

ExitCode run(const ConnectionOptions& connection, const std::stop_token& stop) {
    // To other commands such a file is an empty database, which would pass.
    if (const auto file = node::database_file(connection.database);
        connection.url().empty() &&
        (!std::filesystem::is_regular_file(file) || std::filesystem::is_empty(file))) {
        throw NotFound(file.string() + ": there is no such database, or the file is empty");
    }
    const auto report = fetch<IntegrityReport>(*connection.connect(), "/v1/integrity", {}, stop);
    if (connection.json) {
        print(encode(report, 2));
    } else if (report.sound) {
        print("sound: " + counted(report.measurements, "measurement"));
    } else {
        for (const std::string& fault : report.faults) {
            print(fault);
        }
        note("the database is damaged; `crosstune restore` puts a backup in its place");
    }
    return report.sound ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand integrity_command() {
    const auto o = std::make_shared<ConnectionOptions>();
    return {Topic::service, "integrity", "Check a whole database for damage", o->after({}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
