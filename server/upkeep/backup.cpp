#include "server/upkeep/backup.hpp"

#include "schema/measurement.hpp"
#include "server/store/database/database_lock.hpp"
#include "server/store/database/migration.hpp"
#include "server/upkeep/integrity.hpp"
#include "system/dates.hpp"
#include "system/errors.hpp"
#include "system/hash.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace crosstune::upkeep {
namespace {

namespace fs = std::filesystem;

/// Every connection in WAL mode, and every transaction otherwise, holds this byte of the file.
constexpr long sqlite_shared_byte = 0x40000002;

void sync(const fs::path& path) {
    if (::fsync(open_file(path, O_RDONLY).get()) != 0 && errno != EINVAL) {
        throw_system_error("cannot write " + path.string());
    }
}

/// `STEMTIME[-N]SUFFIX`, which no file has yet.
fs::path dated_name(const std::string& stem, const std::string& suffix) {
    std::string time = timestamp_text(now_ms());
    std::erase(time, ':');
    fs::path name = stem + time + suffix;
    for (int number = 2; fs::exists(name); ++number) {
        name = fmt::format("{}{}-{}{}", stem, time, number, suffix);
    }
    return name;
}

void refuse_if_taken(const fs::path& name) {
    if (fs::exists(fs::symlink_status(name))) {
        throw InputError(name.string() + " exists; a backup replaces nothing, so give a new name");
    }
}

/// A copy of a database under a hidden name, which is removed unless it is given a real one.
class Snapshot {
public:
    explicit Snapshot(const fs::path& beside)
        : file_(fs::absolute(beside).parent_path() / ("." + random_hex(16) + ".partial")) {
        fs::create_directories(file_.parent_path());
        // It holds every kernel's source.
        open_file(file_, O_WRONLY | O_CREAT | O_EXCL, 0600);
    }
    Snapshot(const Snapshot&) = delete;
    Snapshot& operator=(const Snapshot&) = delete;
    ~Snapshot() {
        std::error_code ignored;
        fs::remove(file_, ignored);
        fs::remove(file_.string() + "-journal", ignored);
    }

    /// Returns how many measurements it has. The copy gets this release's format.
    [[nodiscard]] std::int64_t take(const fs::path& source) const {
        if (!fs::is_regular_file(source)) {
            throw InputError(source.string() + ": there is no such database");
        }
        store::Connection from(source, store::Connection::Mode::read);
        if (store::stored_format(from) == 0) {
            throw InputError(source.string() + " is empty, and no crosstune database");
        }
        from.script("PRAGMA query_only = OFF");
        from.run("VACUUM INTO ?", file_.string());
        store::Connection copy(file_, store::Connection::Mode::write);
        store::migrate(copy);
        const IntegrityReport report = check_integrity(copy);
        if (!report.sound) {
            throw Error(fmt::format("{} is damaged, so no copy of it was kept: {}", source.string(),
                                    join(report.faults, "; ")));
        }
        sync(file_);
        return report.measurements;
    }

    [[nodiscard]] BackupReport name(const fs::path& target, std::int64_t measurements) const {
        // Unlike renaming, linking replaces nothing; but not every file system has links.
        if (::link(file_.c_str(), target.c_str()) != 0) {
            refuse_if_taken(target);
            fs::rename(file_, target);
        }
        sync(file_.parent_path());
        return {target, static_cast<std::int64_t>(fs::file_size(target)), measurements};
    }

private:
    fs::path file_;
};

/// With its journals, which hold its latest commits and must not be applied to its successor.
void move_database(const fs::path& from, const fs::path& to) {
    for (const char* suffix : {"", "-wal", "-shm", "-journal"}) {
        if (fs::exists(from.string() + suffix)) {
            fs::rename(from.string() + suffix, to.string() + suffix);
        }
    }
}

/// Root may be restoring the file of a server's own user.
void copy_owner_and_mode(const fs::path& from, const fs::path& to) {
    struct stat old{};
    if (::stat(from.c_str(), &old) == 0) {
        std::ignore = ::chown(to.c_str(), old.st_uid, old.st_gid);
        std::ignore = ::chmod(to.c_str(), old.st_mode);
    }
}

} // namespace

fs::path next_backup_file(const fs::path& database) {
    return dated_name(database.string() + ".backups/", ".db");
}

BackupReport back_up(const fs::path& database, const fs::path& copy) {
    refuse_if_taken(copy);
    const Snapshot snapshot(copy);
    return snapshot.name(copy, snapshot.take(database));
}

BackupReport restore(const fs::path& backup, const fs::path& database) {
    const fs::path file = fs::weakly_canonical(fs::absolute(database));
    if (fs::weakly_canonical(fs::absolute(backup)) == file) {
        throw InputError(backup.string() + " is the database itself");
    }
    if (store::is_in_use(file)) {
        throw InputError(database.string() + " is in use; stop its server or sweep first");
    }
    const store::DatabaseLock lock(file, true);
    const Snapshot snapshot(file);
    const std::int64_t measurements = snapshot.take(backup);
    if (fs::exists(file) && is_held(open_file(file, O_RDONLY), sqlite_shared_byte)) {
        throw InputError(database.string() + " is open in another program; end that first");
    }
    const fs::path aside = dated_name(file.string() + ".replaced-", "");
    try {
        move_database(file, aside);
        BackupReport report = snapshot.name(file, measurements);
        copy_owner_and_mode(aside, file);
        report.set_aside = fs::exists(aside) ? std::optional(aside.string()) : std::nullopt;
        return report;
    } catch (...) {
        move_database(aside, file);
        throw;
    }
}

} // namespace crosstune::upkeep
