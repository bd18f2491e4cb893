#include "server/store/database/sqlite.hpp"

#include "server/store/database/journal_writes.hpp"
#include "system/dates.hpp"
#include "system/errors.hpp"
#include "system/text.hpp"

#include <sqlite3.h>

#include <array>
#include <cerrno>
#include <filesystem>
#include <mutex>

namespace crosstune::store {
namespace {

constexpr int busy_timeout_ms = 60'000;

/// SQLite binds a null pointer as NULL, and an empty view may hold one.
const char* data_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

void configure() {
    // Each write can be undone apart from those that share its commit. By default, what that takes
    // goes to a temporary file from 64 KiB on, which a batch of results passes.
    sqlite3_config(SQLITE_CONFIG_STMTJRNL_SPILL, 1 << 20);
    // Counting allocations takes a lock that all connections share.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    split_journal_writes();
}

} // namespace

void Rows::Finalize::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
void Connection::Close::operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }

Rows::Rows(Connection& connection, const char* sql) : connection_(connection) {
    for (auto [place, end] = connection.idle_.equal_range(sql); place != end; ++place) {
        if (place->second) {
            place_ = &place->second;
            statement_ = std::move(*place_);
            return;
        }
    }
    sqlite3_stmt* prepared = nullptr;
    connection.check(sqlite3_prepare_v3(connection.handle_.get(), sql, -1,
                                        SQLITE_PREPARE_PERSISTENT, &prepared, nullptr));
    statement_.reset(prepared);
    place_ = &connection.idle_.emplace(sql, nullptr)->second;
}

Rows::~Rows() {
    if (statement_) {
        sqlite3_reset(statement_.get());
        sqlite3_clear_bindings(statement_.get());
        *place_ = std::move(statement_);
    }
}

bool Rows::next() {
    errno = 0;
    const int code = sqlite3_step(statement_.get());
    connection_.check(code == SQLITE_ROW || code == SQLITE_DONE ? SQLITE_OK : code);
    return code == SQLITE_ROW;
}

bool Rows::is_null(int column) const {
    return sqlite3_column_type(statement_.get(), column) == SQLITE_NULL;
}
std::int64_t Rows::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}
double Rows::real(int column) const { return sqlite3_column_double(statement_.get(), column); }

std::string Rows::text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    return bytes == nullptr ? ""
                            : std::string(bytes, sqlite3_column_bytes(statement_.get(), column));
}

std::optional<std::int64_t> Rows::optional_integer(int column) const {
    return is_null(column) ? std::nullopt : std::optional(integer(column));
}
std::optional<double> Rows::optional_real(int column) const {
    return is_null(column) ? std::nullopt : std::optional(real(column));
}
std::optional<std::string> Rows::optional_text(int column) const {
    return is_null(column) ? std::nullopt : std::optional(text(column));
}
std::optional<std::string> Rows::optional_timestamp(int column) const {
    return is_null(column) ? std::nullopt : std::optional(timestamp_text(integer(column)));
}

void Rows::bind(int position, std::int64_t value) {
    connection_.check(sqlite3_bind_int64(statement_.get(), position, value));
}

void Rows::bind(int position, double value) {
    connection_.check(sqlite3_bind_double(statement_.get(), position, value));
}

void Rows::bind(int position, std::string_view value) {
    connection_.check(sqlite3_bind_text64(statement_.get(), position, data_of(value), value.size(),
                                          SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::bind(int position, Blob value) {
    connection_.check(sqlite3_bind_blob64(statement_.get(), position, data_of(value.bytes),
                                          value.bytes.size(), SQLITE_TRANSIENT));
}

Connection::Connection(std::string path, Mode mode) : path_(std::move(path)) {
    static std::once_flag once;
    std::call_once(once, configure);
    sqlite3* handle = nullptr;
    // A reader opens for writing where it may, so that it can recover a killed writer's journal
    // and leaves no WAL files behind.
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX |
                      (mode == Mode::write ? SQLITE_OPEN_CREATE : 0);
    const int code = sqlite3_open_v2(path_.c_str(), &handle, flags, nullptr);
    handle_.reset(handle);
    check(code);
    sqlite3_busy_timeout(handle, busy_timeout_ms);
    // A reader sorts in memory, and so needs no room on any disk.
    script(mode == Mode::write ? "PRAGMA foreign_keys = ON"
                               : "PRAGMA query_only = ON; PRAGMA temp_store = MEMORY");
}

void Connection::script(const std::string& sql) {
    check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Connection::leave_untouched() {
    std::error_code absent;
    const char* log = sqlite3_filename_wal(sqlite3_db_filename(handle_.get(), "main"));
    // An empty log comes from opening the file, and only an ordinary close removes it.
    if (std::filesystem::file_size(log, absent) > 0 && !absent) {
        sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    }
}

bool Connection::in_transaction() const { return sqlite3_get_autocommit(handle_.get()) == 0; }
std::int64_t Connection::changes() const { return sqlite3_changes64(handle_.get()); }

void Connection::check(int code) const {
    if (code == SQLITE_OK) {
        return;
    }
    // SQLite calls a spent quota an I/O error, and after a commit it does not keep the cause.
    if (code == SQLITE_FULL ||
        (code == SQLITE_IOERR && contains(std::array{ENOSPC, EDQUOT, EFBIG}, errno))) {
        throw StorageFull(path_ + ": the disk is full, or its quota is spent; nothing was changed");
    }
    const std::string message = path_ + ": " + sqlite3_errmsg(handle_.get());
    // A shortage is no fault of the request, and an agent gives up on a batch that is refused.
    const bool shortage = contains(std::array{EMFILE, ENFILE, ENOMEM, ENOSPC, EDQUOT},
                                   sqlite3_system_errno(handle_.get()));
    if (code == SQLITE_NOTADB || (code == SQLITE_CANTOPEN && !shortage)) {
        throw InputError(message);
    }
    throw Unavailable(message);
}

} // namespace crosstune::store
