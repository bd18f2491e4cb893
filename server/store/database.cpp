#include "server/store/database.hpp"

#include "schema/errors.hpp"
#include "schema/text.hpp"
#include "server/store/migration.hpp"

#include <sys/vfs.h>

#include <array>
#include <utility>

namespace crosstune {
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
    // An import inserts all over the index of settings, which the default 2 MB cannot hold.
    db.script("PRAGMA cache_size = -16000");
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

Database::Database(const std::filesystem::path& file, Connection::Mode mode, Work after_commit)
    : file_(std::filesystem::absolute(file)), after_commit_(std::move(after_commit)) {
    if (mode == Connection::Mode::read) {
        std::int64_t format = 0;
        if (std::filesystem::exists(file_)) {
            Connection db(file_, mode);
            format = stored_format(db);
        }
        absent_ = format == 0;
        if (absent_ || format == current_format()) {
            return;
        }
    }
    writer_ = std::make_unique<Connection>(file_, Connection::Mode::write);
    stored_format(*writer_);
    choose_journal(*writer_, file_);
    migrate(*writer_);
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

void Database::write(const Work& work) {
    if (!writer_) {
        throw Error(file_.string() + " is open for reading only");
    }
    std::unique_lock lock(mutex_);
    std::future<void> done = pending_.emplace_back(Pending{.work = &work}).done.get_future();
    lock.unlock();
    arrived_.notify_one();
    done.get();
}

void Database::write_loop(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [this] { return !pending_.empty(); })) {
        std::vector<Pending> group = std::exchange(pending_, {});
        lock.unlock();
        std::exception_ptr fault;
        try {
            commit(group);
            if (after_commit_) {
                after_commit_(*writer_);
            }
        } catch (...) {
            fault = std::current_exception();
        }
        for (Pending& item : group) {
            if (fault || item.fault) {
                item.done.set_exception(item.fault ? item.fault : fault);
            } else {
                item.done.set_value();
            }
        }
        lock.lock();
    }
}

void Database::commit(std::vector<Pending>& group) {
    Connection& db = *writer_;
    db.run("BEGIN IMMEDIATE");
    try {
        for (Pending& item : group) {
            db.run("SAVEPOINT work");
            try {
                (*item.work)(db);
            } catch (...) {
                // Some faults, such as a full disk, end the whole transaction.
                if (!db.in_transaction()) {
                    throw;
                }
                item.fault = std::current_exception();
                db.run("ROLLBACK TO work");
            }
            db.run("RELEASE work");
        }
        db.run("COMMIT");
    } catch (...) {
        if (db.in_transaction()) {
            db.run("ROLLBACK");
        }
        throw;
    }
}

} // namespace crosstune
