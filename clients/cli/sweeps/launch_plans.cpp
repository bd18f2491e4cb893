#include "clients/cli/sweeps/launch_plans.hpp"

#include "clients/node/locations.hpp"
#include "schema/launches/launch_files.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds server_interval{60};
/// A job that was given a file may start its ranks long after.
constexpr std::chrono::days kept_for{30};

} // namespace

fs::path plans_file(const ConnectionOptions& connection) {
    const std::string url = connection.url();
    return fs::absolute((url.empty() ? node::database_file(connection.database)
                                     : node::user_folder("XDG_STATE_HOME", ".local/state") /
                                           sha256(url).substr(0, 16))
                            .string() +
                        launches_ending);
}

bool plans_are_old(const ConnectionOptions& connection) {
    std::error_code absent;
    const auto written = fs::last_write_time(plans_file(connection), absent);
    if (!connection.url().empty()) {
        return written < fs::file_time_type::clock::now() - server_interval;
    }
    const std::string database = node::database_file(connection.database);
    // A reader may leave an empty log.
    const bool has_log = fs::file_size(database + "-wal", absent) > 0 && !absent;
    return written < fs::last_write_time(database, absent) ||
           (has_log && written < fs::last_write_time(database + "-wal", absent));
}

void write_plans(const ConnectionOptions& connection, Transport& server,
                 const std::stop_token& stop) {
    const std::string text = server.call({"GET", "/v1/export?format=launches"}, stop);
    const fs::path link = plans_file(connection);
    const fs::path folder = link.string() + ".d";
    const fs::path name = folder.filename() / sha256(text).substr(0, 16);
    write_file(link.parent_path() / name, text);
    const fs::path fresh = folder / random_hex(8);
    fs::create_symlink(name, fresh);
    fs::rename(fresh, link);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        std::error_code gone;
        if (entry.last_write_time(gone) < fs::file_time_type::clock::now() - kept_for && !gone) {
            fs::remove(entry, gone);
        }
    }
}

} // namespace crosstune::cli
