#pragma once

#include "server/store/database/database_lock.hpp"
#include "server/store/database/sqlite.hpp"

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <thread>
#include <vector>

namespace crosstune::store {

/// Whether a file system of this `statfs` type is shared between machines, where WAL is unsafe.
bool is_network_file_system(std::int64_t type);

/// What tells this database from every other but its own copies.
std::string database_identity(Connection& db);

/// How the writing has gone since the file was opened.
struct WriteRecord {
    std::int64_t commits = 0;
    /// Writes that found the disk full.
    std::int64_t refused = 0;
    /// How long the one writer has been at work.
    double busy_s = 0;
    /// From a write that found the disk full until one that was stored.
    bool disk_full = false;
};

/// One SQLite file: a single connection for all writes, and a pool for reads.
/// Safe to use from any number of threads.
class Database {
public:
    using Work = std::function<void(Connection&)>;

    /// For writing, the file is created and migrated as needed. For reading, a file that does not
    /// exist looks like an empty database. `before_commit` ends each transaction.
    /// `after_migration` does what a migration needs and SQL cannot say.
    Database(const std::filesystem::path& file, Connection::Mode mode, Work before_commit = {},
             const Work& after_migration = {});

    /// Runs `work` on one snapshot.
    void read(const Work& work);

    /// Runs `work` all or nothing, and returns once that is on disk. Work that arrives while a
    /// commit is under way shares the next one.
    void write(const Work& work);

    /// The same, for a write that may be lost: it returns at once. `work` must own all that it
    /// uses.
    std::future<void> post(Work work);

    /// `resume` begins each commit, and is told for how long no other write could be stored, as
    /// after a long import or a full disk. Set it before the first write.
    using Resume = std::function<void(Connection&, std::chrono::milliseconds stalled)>;
    void on_resume(Resume resume) { resume_ = std::move(resume); }

    [[nodiscard]] WriteRecord write_record();
    [[nodiscard]] const std::filesystem::path& file() const { return file_; }

private:
    struct Pending {
        Work work;
        std::promise<void> done;
        std::exception_ptr fault;
    };

    std::unique_ptr<Connection> open_reader() const;
    void write_loop(const std::stop_token& stop);
    void commit(std::vector<Pending>& group, std::chrono::milliseconds stalled);
    void note_outcome(const std::vector<Pending>& group, bool stored,
                      std::chrono::duration<double> taken);

    std::filesystem::path file_;
    Work before_commit_;
    Resume resume_;
    WriteRecord record_;
    bool absent_ = false;
    std::optional<CommitLock> commit_lock_;
    std::unique_ptr<Connection> writer_;
    std::mutex mutex_;
    std::vector<std::unique_ptr<Connection>> readers_;
    std::vector<Pending> pending_;
    std::condition_variable_any arrived_;
    std::jthread thread_;
};

} // namespace crosstune::store
