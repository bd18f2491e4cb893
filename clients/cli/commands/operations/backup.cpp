#include "server/upkeep/backup.hpp"
#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "schema/json/wire.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct BackupOptions {
    std::string file;
    ConnectionOptions connection;
};

BackupReport make_backup(const BackupOptions& options, const std::stop_token& stop) {
    if (options.connection.url().empty()) {
        const std::filesystem::path database = node::database_file(options.connection.database);
        return upkeep::back_up(database, options.file.empty()
                                             ? upkeep::next_backup_file(database).string()
                                             : options.file);
    }
    if (!options.file.empty()) {
        throw InputError("a server puts its backup beside its database; to name the file, give "
                         "--db on the server's machine, which works while it serves");
    }
    return decode<BackupReport>(options.connection.connect()->call({"POST", "/v1/backups"}, stop));
}

ExitCode run(const BackupOptions& options, const std::stop_token& stop) {
    const BackupReport report = make_backup(options, stop);
    print(options.connection.json ? encode(report, 2)
                                  : fmt::format("{}: {}, {}, checked", report.file,
                                                counted(report.measurements, "measurement"),
                                                bytes_text(static_cast<double>(report.bytes))));
    return ExitCode::done;
}

} // namespace

Subcommand backup_command() {
    const auto o = std::make_shared<BackupOptions>();
    return {Topic::service, "backup", "Copy a database, even while it is being written",
            o->connection.after(
                {{"FILE", "", "A new file (default: one in DATABASE.backups/)", &o->file}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
