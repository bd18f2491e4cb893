// The server that `sweep --slurm` starts on a local database, for the nodes to reach. All such
// sweeps on the file share it, and it ends after the last. `FILE.slurm` is their lock.
#pragma once

#include "clients/node/server_access.hpp"
#include "system/file.hpp"

#include <thread>

namespace crosstune::slurm {

/// The server stays for as long as one of these lives, in any process.
class ServerUse {
public:
    /// `listen` counts only if this is the one to start the server, which an empty one never
    /// does. Throws Interrupted.
    ServerUse(std::filesystem::path database, std::string listen, const std::stop_token& stop);
    ServerUse(const ServerUse&) = delete;
    ServerUse& operator=(const ServerUse&) = delete;
    /// The last waits for the server to end, so that the next command can write to the file.
    ~ServerUse();

    /// Starts the server unless it runs. Throws Error.
    node::ServerAccess reach(const std::stop_token& stop);

private:
    void start(const std::stop_token& stop);

    std::filesystem::path database_;
    std::string listen_;
    Descriptor lock_;
};

/// Null unless such a server holds the database.
std::unique_ptr<ServerUse> use_own_server(const std::filesystem::path& database,
                                          const std::stop_token& stop);

/// The server's side: its token is stopped once no ServerUse is left, or when `stop` is.
class UntilUnused {
public:
    UntilUnused(const std::filesystem::path& database, const std::stop_token& stop);

    [[nodiscard]] std::stop_token token() const { return unused_.get_token(); }

private:
    Descriptor lock_;
    std::stop_source unused_;
    std::jthread watcher_;
};

} // namespace crosstune::slurm
