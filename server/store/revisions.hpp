// Tells, with no query, whether what was read of a kernel still holds.
#pragma once

#include "server/store/database/sqlite.hpp"

#include <atomic>
#include <mutex>

namespace crosstune::store {

/// Of all the versions that have this name.
std::int64_t revision_of(Connection& db, const std::string& name);

/// A revision that was read, and the place to see whether it is still the latest.
struct Freshness {
    std::shared_ptr<const std::atomic<std::int64_t>> latest;
    std::int64_t seen = 0;

    [[nodiscard]] bool holds() const { return latest && latest->load() <= seen; }
};

/// Right only where this process makes every write, and calls `catch_up` just before each
/// commit, so that nobody sees a change while what it outdates still holds.
class Revisions {
public:
    /// Returns the names of the kernels that have changed.
    std::vector<std::string> catch_up(Connection& db);
    /// For what is read of the kernel in this snapshot.
    Freshness freshness(Connection& db, const std::string& name);

private:
    std::shared_ptr<std::atomic<std::int64_t>> latest_of(const std::string& name);

    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<std::atomic<std::int64_t>>> latest_;
};

} // namespace crosstune::store
