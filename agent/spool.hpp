#pragma once

#include "schema/job.hpp"
#include "schema/transport.hpp"

#include <deque>
#include <filesystem>
#include <mutex>

namespace crosstune {

/// Batches on their way to one database. Each is a file until the server has acknowledged it.
/// Agents may share the folder, since a batch that arrives twice changes nothing.
class Spool {
public:
    /// Takes over the batches that are already there.
    explicit Spool(std::filesystem::path folder);

    /// From any thread.
    void add(const Batch& batch);
    [[nodiscard]] bool empty() const;

    /// Sends all, oldest first, from one thread at a time. A batch that the server refuses is kept
    /// as `NAME.refused`. Throws Unavailable, Unauthorized and Interrupted, keeping the rest.
    void deliver(Transport& server, const std::stop_token& stop);

private:
    struct Entry {
        std::filesystem::path file;
        std::string body;
    };

    std::filesystem::path folder_;
    mutable std::mutex mutex_;
    std::deque<Entry> waiting_;
};

} // namespace crosstune
