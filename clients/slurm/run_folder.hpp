// What a Slurm sweep keeps on disk, where the supervisor and the nodes can read it.
#pragma once

#include "clients/slurm/node_request.hpp"
#include "system/file.hpp"

#include <optional>

namespace crosstune::slurm {

/// All that the supervisor needs, and no secret.
struct RunRecord {
    /// New with each sweep.
    std::string name;
    std::vector<NodeRequest> requests;
    /// A server that was given, with how to trust it.
    std::string server;
    std::string ca_file;
    bool plain_http = false;
    /// Otherwise, what to start one on.
    std::string database;
    std::string listen;
    /// The id of the agents' token, if it was made for this sweep.
    std::string token_id;
    /// False until all the sweeps are on the server.
    bool submitted = false;

    /// For each request: its agents' label, and its jobs' name.
    [[nodiscard]] std::vector<std::string> labels() const;
};

/// One sweep's folder: its record, tokens, job scripts and logs, and the locks on it.
class RunFolder {
public:
    /// Makes it, for the user alone, if it is not there.
    explicit RunFolder(const std::filesystem::path& path);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] std::filesystem::path log() const { return path_ / "supervisor.log"; }
    /// Agents read the URL as they start, which may be after the server has moved.
    [[nodiscard]] std::filesystem::path url_file() const { return path_ / "server"; }
    [[nodiscard]] std::filesystem::path agent_token() const { return path_ / "agent.token"; }
    [[nodiscard]] std::filesystem::path user_token() const { return path_ / "user.token"; }
    /// One spool and compile cache for all allocations, so that each goes on from the last.
    [[nodiscard]] std::filesystem::path agent_state() const { return path_ / "state"; }
    [[nodiscard]] std::filesystem::path script(const std::string& label) const {
        return path_ / (label + ".sh");
    }

    /// Nothing unless a sweep has begun here and has not been cleared.
    [[nodiscard]] std::optional<RunRecord> read() const;
    void write(const RunRecord& record) const;
    /// Removes all but the logs, and results that the server refused.
    void clear(const RunRecord& record) const;

    /// The process that locks a role keeps it until it unlocks it or ends.
    enum class Role : std::uint8_t { preparing, supervising };
    [[nodiscard]] bool try_lock(Role role) const;
    void unlock(Role role) const;
    [[nodiscard]] bool is_supervised() const;

private:
    std::filesystem::path path_;
    Descriptor lock_;
};

} // namespace crosstune::slurm
