#include "server/store/database/journal_writes.hpp"

#include <sqlite3.h>

#include <algorithm>

namespace crosstune::store {
namespace {

sqlite3_vfs* system_files = nullptr;
const sqlite3_io_methods* system_methods = nullptr;

int write_in_parts(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    constexpr int longest_write = 64 * 1024;
    int code = SQLITE_OK;
    for (int done = 0; done < size && code == SQLITE_OK; done += longest_write) {
        code = system_methods->xWrite(file, static_cast<const char*>(bytes) + done,
                                      std::min(size - done, longest_write), offset + done);
    }
    return code;
}

int open_file(sqlite3_vfs* /*files*/, const char* name, sqlite3_file* file, int flags, int* given) {
    const int code = system_files->xOpen(system_files, name, file, flags, given);
    if (code == SQLITE_OK && (flags & SQLITE_OPEN_SUBJOURNAL) != 0) {
        // Every file of this kind has the same methods.
        static const sqlite3_io_methods methods = [file] {
            system_methods = file->pMethods;
            sqlite3_io_methods own = *system_methods;
            own.xWrite = write_in_parts;
            return own;
        }();
        file->pMethods = &methods;
    }
    return code;
}

} // namespace

void split_journal_writes() {
    system_files = sqlite3_vfs_find(nullptr);
    static sqlite3_vfs files = *system_files;
    files.zName = "crosstune";
    files.xOpen = open_file;
    sqlite3_vfs_register(&files, 1);
}

} // namespace crosstune::store
