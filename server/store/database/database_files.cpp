#include "server/store/database/database_files.hpp"

#include "system/file.hpp"

#include <array>
#include <fstream>
#include <string>

namespace crosstune::store {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 10> endings{
    "", "-wal", "-shm", "-journal", ".lock", ".token", ".key", ".crt", ".log", ".backups"};

bool is_sqlite_file(const fs::path& file) {
    constexpr std::string_view start = "SQLite format 3";
    std::string bytes(start.size(), '\0');
    std::error_code absent;
    return fs::is_regular_file(file, absent) &&
           std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)) &&
           bytes == start;
}

} // namespace

std::optional<fs::path> database_that_has(const fs::path& file) {
    std::error_code no_path; // As for /dev/stdout, where that is a pipe.
    const std::string real = fs::weakly_canonical(fs::absolute(file), no_path);
    for (const std::string_view ending : endings) {
        if (real.ends_with(ending)) {
            if (fs::path stem = real.substr(0, real.size() - ending.size()); is_sqlite_file(stem)) {
                return stem;
            }
        }
    }
    return std::nullopt;
}

void make_database_private(const fs::path& database) {
    std::error_code absent;
    const fs::path real = fs::canonical(database, absent);
    if (absent) {
        return;
    }
    const bool was_open = (fs::status(real).permissions() & fs::perms::others_read) != fs::perms{};
    for (const std::string_view ending : endings) {
        make_private(real.string() + std::string(ending));
    }
    if (!was_open) {
        return;
    }
    // `restore` sets databases aside under such names.
    const std::string replaced = real.filename().string() + ".replaced-";
    for (const fs::directory_entry& entry : fs::directory_iterator(real.parent_path(), absent)) {
        if (entry.path().filename().string().starts_with(replaced)) {
            make_private(entry.path());
        }
    }
}

} // namespace crosstune::store
