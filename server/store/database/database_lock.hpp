#pragma once

#include "system/file.hpp"

#include <cstdint>

namespace crosstune::store {

/// `FILE.lock` decides who may write to a database: one `serve`, or any number of commands with
/// an embedded server. A killed process holds nothing.
class DatabaseLock {
public:
    /// Throws InputError, naming the URL of the server that holds the file.
    DatabaseLock(const std::filesystem::path& database, bool serving);

    /// Leaves the URL for those who are refused.
    void announce(const std::string& url) const;

    /// 0 for `serve`; otherwise a number that only this process has.
    [[nodiscard]] std::int64_t holder() const { return holder_; }
    /// Whether the command with that number still runs.
    [[nodiscard]] bool is_alive(std::int64_t holder) const;

private:
    Descriptor file_;
    std::int64_t holder_ = 0;
};

/// Lets one process at a time commit to a database, with the checkpoint that may follow.
///
/// SQLite lets one connection checkpoint while another commits. Before 3.51.3, a commit that
/// restarts the write-ahead log just as a checkpoint begins makes a later checkpoint skip pages,
/// which corrupts the file: the WAL-reset bug. A checkpoint on closing is safe, since SQLite makes
/// it only with no other connection left.
class CommitLock {
public:
    explicit CommitLock(const std::filesystem::path& database);

    /// Throws Unavailable if another process keeps it for a minute.
    void lock();
    void unlock();

private:
    std::string database_;
    Descriptor file_;
};

/// Whether a server or a command holds the lock of this canonical path.
bool is_in_use(const std::filesystem::path& database);

/// Empty unless a server holds the database and has announced itself.
std::string served_url(const std::filesystem::path& database);

} // namespace crosstune::store
