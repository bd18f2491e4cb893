// Owning wrappers for SQLite's handles. Failures are Errors.
#pragma once

#include <any>
#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace crosstune::store {

/// Bytes to bind as a blob, and not as text.
struct Blob {
    std::string_view bytes;
};

class Connection;

/// A statement being run. It goes back to its connection's cache afterwards.
class Rows {
public:
    Rows(Connection& connection, const char* sql);
    Rows(Rows&&) = default;
    Rows& operator=(Rows&&) = delete;
    ~Rows();

    /// Moves to the next row, if there is one.
    bool next();

    [[nodiscard]] bool is_null(int column) const;
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double real(int column) const;
    /// Also reads a blob.
    [[nodiscard]] std::string text(int column) const;
    [[nodiscard]] std::optional<std::int64_t> optional_integer(int column) const;
    [[nodiscard]] std::optional<double> optional_real(int column) const;
    [[nodiscard]] std::optional<std::string> optional_text(int column) const;
    /// Milliseconds since the epoch, as `timestamp_text` prints them.
    [[nodiscard]] std::optional<std::string> optional_timestamp(int column) const;

    void bind(int position, std::int64_t value);
    void bind(int position, std::same_as<bool> auto value) { bind(position, std::int64_t{value}); }
    void bind(int position, double value);
    void bind(int position, std::string_view value);
    void bind(int position, Blob value);
    template <class T>
    void bind(int position, const std::optional<T>& value) {
        if (value) {
            bind(position, *value);
        }
    }

private:
    friend class Connection;
    struct Finalize {
        void operator()(sqlite3_stmt* statement) const;
    };
    using Statement = std::unique_ptr<sqlite3_stmt, Finalize>;

    Connection& connection_;
    Statement* place_;
    Statement statement_;
};

/// For one thread at a time. SQL is always a string literal, by whose address it is cached.
class Connection {
public:
    enum class Mode : std::uint8_t { read, write };

    Connection(std::string path, Mode mode);

    template <class... Values>
    [[nodiscard]] Rows query(const char* sql, const Values&... values) {
        Rows rows(*this, sql);
        [[maybe_unused]] int position = 0;
        (rows.bind(++position, values), ...);
        return rows;
    }

    /// Returns how many rows it changed.
    template <class... Values>
    std::int64_t run(const char* sql, const Values&... values) {
        Rows rows = query(sql, values...);
        while (rows.next()) {
        }
        return changes();
    }

    /// The first column of the first row, or 0 if there is no row.
    template <class... Values>
    std::int64_t integer(const char* sql, const Values&... values) {
        Rows rows = query(sql, values...);
        return rows.next() ? rows.integer(0) : 0;
    }

    /// The first column of the first row, unless there is none or it is null.
    template <class... Values>
    std::optional<std::string> text(const char* sql, const Values&... values) {
        Rows rows = query(sql, values...);
        return rows.next() ? rows.optional_text(0) : std::nullopt;
    }

    /// The first column of every row.
    template <class... Values>
    std::vector<std::int64_t> integers(const char* sql, const Values&... values) {
        return first_column(query(sql, values...), &Rows::integer);
    }
    template <class... Values>
    std::vector<std::string> texts(const char* sql, const Values&... values) {
        return first_column(query(sql, values...), &Rows::text);
    }

    /// The connection's one `T`, for keeping what was worked out from its rows. All are dropped
    /// when a write is undone, since its revisions will be used again.
    template <class T>
    T& memo() {
        std::any& kept = memos_[typeid(T)];
        return kept.has_value() ? std::any_cast<T&>(kept) : kept.emplace<T>();
    }
    void drop_memos() { memos_.clear(); }

    /// Several statements, with no parameters.
    void script(const std::string& sql);
    /// Closing will not move into the file what another program left in its write-ahead log.
    void leave_untouched();
    [[nodiscard]] bool in_transaction() const;
    [[nodiscard]] const std::string& path() const { return path_; }

private:
    friend class Rows;
    struct Close {
        void operator()(sqlite3* handle) const;
    };

    template <class T>
    static std::vector<T> first_column(Rows rows, T (Rows::*read)(int) const) {
        std::vector<T> column;
        while (rows.next()) {
            column.push_back((rows.*read)(0));
        }
        return column;
    }

    void check(int code) const;
    [[nodiscard]] std::int64_t changes() const;

    std::string path_;
    std::unique_ptr<sqlite3, Close> handle_;
    /// A statement that is in use leaves its place empty.
    std::multimap<const char*, Rows::Statement> idle_;
    std::map<std::type_index, std::any> memos_;
};

} // namespace crosstune::store
