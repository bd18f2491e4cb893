// Takes imported rows out of the results and puts them back, for withdrawals and aliases. A row
// keeps its id. A series, kernel or platform that is left with no row goes too.
#pragma once

#include "schema/reports/upkeep.hpp"
#include "server/store/database/sqlite.hpp"

#include <set>

namespace crosstune::imports {

class InactiveRows {
public:
    explicit InactiveRows(store::Connection& db) : db_(db) {}

    /// Without a withdrawal, `finish` puts it back under whatever its platform's name means then.
    void take_out(std::int64_t measurement, std::optional<std::int64_t> withdrawal);

    /// Removes the series that have no row left.
    void remove_empty_series(std::int64_t now_ms);

    /// Puts back every row that has no withdrawal, unless an alias makes it a repeat, and brings
    /// bests and matrices up to date. Returns the bests that changed. Throws Conflict if rows would
    /// join others that have another objective.
    std::vector<ChangedBest> finish(std::int64_t now_ms);

private:
    void touch(std::int64_t series);
    void put_back(std::int64_t inactive_series);

    store::Connection& db_;
    /// By a series and a context.
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> inactive_series_;
    std::set<std::int64_t> touched_;
    /// By kernel, problem and platform.
    std::map<std::tuple<std::string, Problem, std::string>, ChangedBest> bests_;
};

} // namespace crosstune::imports
