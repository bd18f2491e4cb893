#include "server/store/database/database.hpp"

#include "server/store/database/database_files.hpp"
#include "server/store/database/migration.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <spdlog/spdlog.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <utility>

namespace crosstune::store {
namespace {

void choose_journal(Connection& db, const std::filesystem::path& file) {
    struct statfs system{};
    const bool shared =
        ::statfs(file.c_str(), &system) != 0 || is_network_file_system(system.f_type);
    // Changing the mode does not wait for other connections, as other statements do.
    for (int attempt = 0;; ++attempt) {
        try {
            db.script(shared ? "PRAGMA journal_mode = TRUNCATE" : "PRAGMA journal_mode = WAL");
            break;
        } catch (const Unavailable&) {
            if (attempt == 100) {
                throw;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
    }
    db.script("PRAGMA synchronous = FULL");
    // Imports and fleets insert all over the index of settings, which the default 2 MB cannot hold.
    db.script("PRAGMA cache_size = -40000");
    // Under load the same pages change again and again, and a checkpoint copies each just once.
    db.script("PRAGMA wal_autocheckpoint = 16000");
    // A log that one large write has blown up gives the room back.
    db.script("PRAGMA journal_size_limit = 134217728");
}

bool is_storage_full(const std::exception_ptr& fault) {
    try {
        if (fault) {
            std::rethrow_exception(fault);
        }
    } catch (const StorageFull&) {
        return true;
    } catch (...) {
        return false;
    }
    return false;
}

} // namespace

bool is_network_file_system(std::int64_t type) {
    constexpr std::array<std::uint32_t, 13> shared{
        0x6969,     // NFS
        0x0BD00BD0, // Lustre
        0x47504653, // GPFS
        0x19830326, // BeeGFS
        0x00C36400, // Ceph
        0xAAD7AAEA, // PanFS
        0x18031977, // WekaFS
        0x5346414F, // AFS
        0x6B414653, // kAFS
        0xFF534D42, // CIFS
        0xFE534D42, // SMB2
        0x01021997, // 9P
        0x65735546, // FUSE, which may be any of these
    };
    return contains(shared, static_cast<std::uint32_t>(type));
}

std::string database_identity(Connection& db) {
    return db.text("SELECT id FROM identity").value_or("");
}

Database::Database(const std::filesystem::path& file, Connection::Mode mode, Work before_commit,
                   const Work& after_migration)
    : file_(std::filesystem::absolute(file)), before_commit_(std::move(before_commit)) {
    if (mode == Connection::Mode::read) {
        std::int64_t format = 0;
        if (std::filesystem::exists(file_)) {
            Connection db(file_, mode);
            format = stored_format(db);
        }
        absent_ = format == 0;
        if (!absent_) {
            make_database_private(file_);
        }
        if (absent_ || format == current_format()) {
            return;
        }
    }
    writer_ = std::make_unique<Connection>(file_, Connection::Mode::write);
    const bool is_older = stored_format(*writer_) < current_format();
    make_database_private(file_);
    const std::scoped_lock alone(commit_lock_.emplace(file_));
    choose_journal(*writer_, file_);
    migrate(*writer_);
    if (is_older && after_migration) {
        writer_->run("BEGIN IMMEDIATE");
        after_migration(*writer_);
        writer_->run("COMMIT");
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { write_loop(stop); });
}

std::unique_ptr<Connection> Database::open_reader() const {
    if (!absent_) {
        return std::make_unique<Connection>(file_, Connection::Mode::read);
    }
    auto empty = std::make_unique<Connection>(":memory:", Connection::Mode::write);
    migrate(*empty);
    return empty;
}

void Database::read(const Work& work) {
    std::unique_ptr<Connection> db;
    {
        const std::scoped_lock lock(mutex_);
        if (!readers_.empty()) {
            db = std::move(readers_.back());
            readers_.pop_back();
        }
    }
    if (!db) {
        db = open_reader();
    }
    const auto finish = [&] {
        if (db->in_transaction()) {
            db->run("ROLLBACK");
        }
        const std::scoped_lock lock(mutex_);
        readers_.push_back(std::move(db));
    };
    try {
        db->run("BEGIN");
        work(*db);
    } catch (...) {
        finish();
        throw;
    }
    finish();
}

void Database::write(const Work& work) { post(std::cref(work)).get(); }

std::future<void> Database::post(Work work) {
    if (!writer_) {
        throw Error(file_.string() + " is open for reading only");
    }
    std::unique_lock lock(mutex_);
    std::future<void> done =
        pending_.emplace_back(Pending{.work = std::move(work)}).done.get_future();
    lock.unlock();
    arrived_.notify_one();
    return done;
}

WriteRecord Database::write_record() {
    const std::scoped_lock lock(mutex_);
    return record_;
}

void Database::write_loop(const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    Clock::duration taken{};
    bool failing = false;
    Clock::time_point failing_since;
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return !pending_.empty(); })) {
        std::vector<Pending> group = std::exchange(pending_, {});
        lock.unlock();
        const auto start = Clock::now();
        bool stored = false;
        try {
            const std::int64_t changes = writer_->integer("SELECT total_changes()");
            commit(group, std::chrono::duration_cast<std::chrono::milliseconds>(
                              failing ? start - failing_since : taken));
            stored = writer_->integer("SELECT total_changes()") != changes;
            failing = failing && !stored;
        } catch (...) {
            failing_since = std::exchange(failing, true) ? failing_since : start;
            for (Pending& item : group) {
                item.fault = item.fault ? item.fault : std::current_exception();
            }
        }
        taken = Clock::now() - start;
        note_outcome(group, stored, taken);
        for (Pending& item : group) {
            if (item.fault) {
                item.done.set_exception(std::move(item.fault));
            } else {
                item.done.set_value();
            }
        }
        lock.lock();
    }
}

void Database::note_outcome(const std::vector<Pending>& group, bool stored,
                            std::chrono::duration<double> taken) {
    const auto refused = std::ranges::count_if(group, is_storage_full, &Pending::fault);
    std::unique_lock lock(mutex_);
    record_.commits += stored ? 1 : 0;
    record_.refused += refused;
    record_.busy_s += taken.count();
    // A poll that changes nothing succeeds on a full disk too.
    const bool full = refused > 0 || (record_.disk_full && !stored);
    if (full == std::exchange(record_.disk_full, full)) {
        return;
    }
    lock.unlock();
    if (full) {
        spdlog::error("the disk of {} is full; writes are refused", file_.string());
    } else {
        spdlog::info("{} takes writes again", file_.string());
    }
}

void Database::commit(std::vector<Pending>& group, std::chrono::milliseconds stalled) {
    Connection& db = *writer_;
    // SQLite checkpoints within the COMMIT that fills the log.
    const std::scoped_lock alone(*commit_lock_);
    db.run("BEGIN IMMEDIATE");
    try {
        if (resume_) {
            resume_(db, stalled);
        }
        for (Pending& item : group) {
            db.run("SAVEPOINT work");
            try {
                item.work(db);
            } catch (...) {
                // Some faults, such as a full disk, end the whole transaction.
                if (!db.in_transaction()) {
                    throw;
                }
                item.fault = std::current_exception();
                db.run("ROLLBACK TO work");
                db.drop_memos();
            }
            db.run("RELEASE work");
        }
        if (before_commit_) {
            before_commit_(db);
        }
        db.run("COMMIT");
    } catch (...) {
        db.drop_memos();
        if (db.in_transaction()) {
            db.run("ROLLBACK");
        }
        throw;
    }
}

} // namespace crosstune::store
