// Taking measurements out of one series, and queueing the rounds that this makes due.
#pragma once

#include "server/store/measurements.hpp"

namespace crosstune::scheduler {

/// Which measurements a withdrawal covers: a node's, between two times by its own clock.
struct WithdrawalScope {
    std::string node;
    std::optional<std::int64_t> platform;
    std::int64_t since_ms = INT64_MIN;
    std::int64_t until_ms = INT64_MAX;
    /// In place of all that: the ids that a merge gave out.
    std::optional<std::int64_t> first_id;
    std::optional<std::int64_t> last_id;
};

/// The ids of what leaves one series.
struct WithdrawnRows {
    std::vector<std::int64_t> rounds;
    std::vector<std::int64_t> measurements;
    /// The winner of the latest round that stays.
    std::optional<Settings> best;
};

/// A round goes whole, since it is one comparison. So does one that came too late to meet the
/// best, and only handed on a winner that is going.
WithdrawnRows rows_in_scope(store::Connection& db, std::int64_t series,
                            const WithdrawalScope& scope);

void withdraw_rows(store::Connection& db, std::int64_t withdrawal, std::int64_t series,
                   const WithdrawnRows& affected, std::int64_t now_ms);

/// Brings its count, record and cross-application up to date, once rows have left or come back.
void refresh_series(store::Connection& db, std::int64_t id, std::int64_t now_ms);

/// Call it when results of `node` have been added to the series: they may have waited in a spool
/// while their time was withdrawn.
void withdraw_late_results(store::Connection& db, std::int64_t series, const std::string& node,
                           std::int64_t now_ms);

} // namespace crosstune::scheduler
