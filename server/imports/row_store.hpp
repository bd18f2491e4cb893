// Stores imported rows, each once, at a cost that does not depend on how many there are.
#pragma once

#include "server/imports/import_log.hpp"
#include "tuner/exchange/exchange.hpp"

#include <set>

namespace crosstune::imports {

class RowStore {
public:
    /// One at a time for a connection.
    explicit RowStore(store::Connection& db);

    /// With `settings` in place of the row's. Returns false if the series has a row with the same
    /// settings, status, time, objective and date.
    bool add(std::int64_t series, const Settings& settings, const exchange::ResultRow& row,
             std::int64_t context);

    /// Call it before reading measurements, which may otherwise have no index.
    void make_readable();

    /// Call once, after the last row. Gives the ids of all, new or not.
    IdRanges finish();

private:
    void note_stored(std::int64_t series);
    void drop_index();

    store::Connection& db_;
    std::int64_t last_before_;
    std::int64_t last_id_;
    /// Since the measurements were last read.
    std::int64_t added_in_a_row_ = 0;
    /// Its SQL.
    std::optional<std::string> dropped_index_;
    std::set<std::int64_t> noted_;
    IdRanges known_;
};

} // namespace crosstune::imports
