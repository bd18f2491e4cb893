#pragma once

#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/node_options.hpp"

namespace crosstune::cli {

/// Starts sweeps and sees them through. With no server, this node's agent runs them in this
/// process.
class SweepSession {
public:
    /// `wait` is how long a sweep may go without an agent.
    SweepSession(const ConnectionOptions& connection, const NodeOptions& node, std::stop_token stop,
                 Seconds wait = Seconds(10));
    /// With no agent of its own, even on a local database.
    SweepSession(std::unique_ptr<Transport> server, std::stop_token stop)
        : server_(std::move(server)), stop_(std::move(stop)), wait_(0) {}

    [[nodiscard]] Transport& server() { return *server_; }
    [[nodiscard]] const std::stop_token& stop() const { return stop_; }

    /// A local agent takes a sweep's platforms one after another.
    [[nodiscard]] bool is_local() const { return agent_ != nullptr; }

    /// Agents that were started together with the sweep get a moment to connect.
    SweepReport submit(const Request& request);

    /// Shows progress until it ends. On a request to stop, cancels it and throws Interrupted.
    SweepReport finish(const SweepReport& started);

private:
    std::unique_ptr<Transport> server_;
    std::stop_token stop_;
    Seconds wait_;
    std::unique_ptr<daemon::Agent> agent_;
};

SweepReport fetch_sweep(Transport& server, std::int64_t id, const std::stop_token& stop);

/// What `--json` prints for a command that makes several sweeps.
std::string sweeps_json(const std::vector<SweepReport>& sweeps);

} // namespace crosstune::cli
