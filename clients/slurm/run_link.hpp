#pragma once

#include "clients/slurm/own_server.hpp"
#include "clients/slurm/run_folder.hpp"
#include "schema/protocol/node_kinds.hpp"

namespace crosstune::slurm {

/// A Slurm sweep's way to its server, for the command and for the supervisor.
class RunLink {
public:
    RunLink(const RunFolder& folder, const RunRecord& record, const std::stop_token& stop);

    [[nodiscard]] Transport& server() { return *server_; }
    [[nodiscard]] const node::ServerAccess& access() const { return access_; }

    /// Starts the sweep's own server again if it has gone, and tells the nodes where it is.
    void reconnect(const std::stop_token& stop);

    /// Of the sweeps that name the label; empty if none does.
    NodeKindReport report_on(const std::string& label, const std::stop_token& stop);

    /// Cancels the jobs that are left in Slurm, hands in what they left in the spool, revokes their
    /// token and clears the folder. After a fault, it can be called again.
    void clean_up(const RunRecord& record, const std::stop_token& stop);

private:
    void deliver_spools(const std::stop_token& stop) const;

    const RunFolder& folder_;
    std::optional<ServerUse> own_;
    node::ServerAccess access_;
    std::unique_ptr<Transport> server_;
};

} // namespace crosstune::slurm
