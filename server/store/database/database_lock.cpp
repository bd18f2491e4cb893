#include "server/store/database/database_lock.hpp"

#include "system/errors.hpp"
#include "system/hash.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace crosstune::store {
namespace {

// Byte 0 is held alone by `serve` and shared by commands. `serve` also holds byte 1.
constexpr long writers_byte = 0;
constexpr long server_byte = 1;
// Beyond every holder's byte. The second is held while waiting for the first, so that a process
// that commits without a pause cannot keep the others out.
constexpr long commit_byte = 1L << 30;
constexpr long next_to_commit_byte = commit_byte + 1;

} // namespace

DatabaseLock::DatabaseLock(const std::filesystem::path& database, bool serving) {
    if (std::filesystem::is_directory(database)) {
        throw InputError(database.string() + " is a folder; give the database's file");
    }
    const auto file = std::filesystem::weakly_canonical(std::filesystem::absolute(database));
    std::filesystem::create_directories(file.parent_path());
    const std::string path = file.string() + ".lock";
    file_ = open_file(path, O_RDWR | O_CREAT);
    if (!try_hold(file_, serving ? Hold::alone : Hold::shared, writers_byte)) {
        if (!is_held(file_, server_byte)) {
            throw InputError(fmt::format("a sweep is writing to {}; serve it when that has ended",
                                         database.string()));
        }
        const std::string url = read_file(path);
        throw InputError(url.empty()
                             ? fmt::format("a server is starting on {}; use --server with its URL",
                                           database.string())
                             : fmt::format("{0} is being served at {1}; use --server {1}",
                                           database.string(), url));
    }
    if (serving) {
        announce(""); // An earlier server's URL may be there.
    }
    holder_ = serving ? 0 : 2 + std::stoll(random_hex(7), nullptr, 16);
    try_hold(file_, Hold::alone, serving ? server_byte : holder_);
}

void DatabaseLock::announce(const std::string& url) const {
    // The URL is only a courtesy, and a server on a full disk still has reads to answer.
    if ((::ftruncate(file_.get(), 0) != 0 ||
         ::pwrite(file_.get(), url.data(), url.size(), 0) < 0) &&
        errno != ENOSPC && errno != EDQUOT) {
        throw_system_error("cannot write the database's lock file");
    }
}

CommitLock::CommitLock(const std::filesystem::path& database)
    : database_(database),
      file_(open_file(std::filesystem::weakly_canonical(database).string() + ".lock",
                      O_RDWR | O_CREAT)) {}

void CommitLock::lock() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    for (const long byte : {next_to_commit_byte, commit_byte}) {
        while (!try_hold(file_, Hold::alone, byte)) {
            if (std::chrono::steady_clock::now() > deadline) {
                try_hold(file_, Hold::none, next_to_commit_byte);
                throw Unavailable(database_ + ": another command has been writing for a minute");
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
    try_hold(file_, Hold::none, next_to_commit_byte);
}

void CommitLock::unlock() { try_hold(file_, Hold::none, commit_byte); }

bool is_in_use(const std::filesystem::path& database) {
    const std::string path = database.string() + ".lock";
    return std::filesystem::exists(path) && is_held(open_file(path, O_RDONLY), writers_byte);
}

std::string served_url(const std::filesystem::path& database) {
    const std::string path = std::filesystem::weakly_canonical(database).string() + ".lock";
    return std::filesystem::exists(path) && is_held(open_file(path, O_RDONLY), server_byte)
               ? read_file(path)
               : "";
}

bool DatabaseLock::is_alive(std::int64_t holder) const {
    return holder == holder_ || is_held(file_, holder);
}

} // namespace crosstune::store
