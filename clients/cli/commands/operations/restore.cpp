#include "clients/cli/options/command.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "schema/json/wire.hpp"
#include "server/upkeep/backup.hpp"

#include <fmt/core.h>

#include <memory>

namespace crosstune::cli {
namespace {

struct RestoreOptions {
    std::string backup;
    std::string database;
    bool json = false;
};

ExitCode run(const RestoreOptions& options) {
    const BackupReport report =
        upkeep::restore(options.backup, node::database_file(options.database));
    if (report.set_aside) {
        note("the database that was there is now " + *report.set_aside);
    }
    note("tokens are as they were in the backup; revoke again any that were revoked since");
    print(options.json ? encode(report, 2)
                       : fmt::format("{}: {} restored", report.file,
                                     counted(report.measurements, "measurement")));
    return ExitCode::done;
}

} // namespace

Subcommand restore_command() {
    const auto o = std::make_shared<RestoreOptions>();
    return {
        Topic::service,
        "restore",
        "Put a backup in the place of a database",
        {{"BACKUP", "", "A file that `backup` wrote", &o->backup, true},
         {"--db", "FILE", "The database, which nothing may be using (CROSSTUNE_DB)", &o->database},
         {"--json", "", "Print the result as JSON", &o->json}},
        [o](const std::stop_token& /*stop*/) { return run(*o); }};
}

} // namespace crosstune::cli
