// Sweeps whose agents are jobs in Slurm.
#pragma once

#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/slurm/run_link.hpp"

namespace crosstune::cli {

/// `--slurm`, and the options that go with it.
struct SlurmOptions {
    /// One for each kind of node.
    std::vector<std::string> requests;
    std::string listen;
    std::string agent_token_file;
    std::string idle_exit;
};

/// The part of `sweep --slurm` that runs in the user's own command.
class SlurmSweep {
public:
    /// Commands with the same options and `identity` are one sweep, for as long as it lasts.
    /// Throws InputError.
    SlurmSweep(SlurmOptions options, ConnectionOptions connection, NodeOptions node,
               const std::string& identity, std::stop_token stop);

    [[nodiscard]] Transport& server() { return link_->server(); }

    /// Queues sweeps on a server for the kinds of node with these labels.
    using Submit = std::function<void(const node::ServerAccess&, const std::vector<std::string>&)>;

    /// Calls `submit` unless an earlier command has, and leaves a supervisor running.
    /// What sbatch refuses is an InputError.
    void start(const Submit& submit);

    /// Shows the queue and the progress until the sweeps end. Ctrl-C cancels them, any other
    /// signal leaves them going, and both throw Interrupted.
    void follow();

    /// In the order in which they were submitted.
    std::vector<SweepReport> sweeps();

private:
    void connect();
    /// Returns false if there is nothing to go on with, having cleaned up what was left.
    bool resume();
    void begin(const Submit& submit);
    void provide_token();
    void write_script(const slurm::NodeRequest& request, const std::string& label) const;
    void cancel_sweeps(const slurm::RunRecord& record, const std::stop_token& stop);
    void watch();
    void await_supervisor(const std::stop_token& stop) const;

    SlurmOptions options_;
    ConnectionOptions connection_;
    NodeOptions node_;
    std::stop_token stop_;
    slurm::RunRecord record_;
    slurm::RunFolder folder_;
    std::optional<slurm::RunLink> link_;
};

/// For a sweep that was cancelled: cancels its jobs in Slurm, as far as no other sweep needs them,
/// without counting on the supervisor to be alive.
void cancel_slurm_jobs(Transport& server, const SweepReport& sweep, const std::stop_token& stop);

} // namespace crosstune::cli
