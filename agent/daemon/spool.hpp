#pragma once

#include "schema/protocol/job.hpp"
#include "schema/protocol/transport.hpp"

#include <deque>
#include <filesystem>
#include <mutex>

namespace crosstune::daemon {

inline constexpr int spool_format = 1;
inline constexpr std::int64_t default_spool_bytes = std::int64_t{256} << 20;

/// What a spool's file has beside the keys of its batch. docs/agents.md describes the format.
struct SpoolMark {
    int crosstune_spool = spool_format;
};

/// Batches on their way to one database. Each is a file until the server has acknowledged it.
/// Agents may share the folder, since a batch that arrives twice changes nothing.
class Spool {
public:
    /// Takes over the batches that are already there.
    explicit Spool(std::filesystem::path folder, std::int64_t limit_bytes = default_spool_bytes);

    /// From any thread. Results are taken even when it is full: whoever makes them has to wait.
    void add(const Batch& batch);
    [[nodiscard]] bool empty() const;
    /// Files that were set aside count until somebody removes them.
    [[nodiscard]] bool is_full() const;

    /// Batches are counted from 1 as they come, and leave in that order.
    [[nodiscard]] std::int64_t added() const;
    [[nodiscard]] std::int64_t gone() const;

    /// Sends all, oldest first, from one thread at a time. A batch that the server refuses is kept
    /// as `NAME.refused`, one that is not JSON as `NAME.torn`, and one that is another token's or a
    /// later release's under its own name. Throws Unavailable, Unauthorized and Interrupted,
    /// keeping the rest.
    void deliver(Transport& server, const std::stop_token& stop);

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

private:
    struct Entry {
        std::filesystem::path file;
        std::int64_t bytes = 0;
        /// Only of a batch that is not on disk.
        std::string body;
    };

    std::string read_or_set_aside(const Entry& entry);
    void send(const Entry& entry, Transport& server, const std::stop_token& stop);
    void set_aside(const Entry& entry, const char* suffix, const std::string& reason);

    std::filesystem::path folder_;
    std::int64_t limit_bytes_;
    mutable std::mutex mutex_;
    std::deque<Entry> waiting_;
    std::int64_t waiting_bytes_ = 0;
    std::int64_t gone_ = 0;
    mutable std::map<std::filesystem::path, std::int64_t> aside_;
    mutable std::int64_t aside_bytes_ = 0;
};

} // namespace crosstune::daemon
