#pragma once

#include "server/store/sqlite.hpp"

namespace crosstune {

/// As quick in a large database as in a small one.
inline std::int64_t count_measurements(Connection& db) {
    return db.integer("SELECT measurements FROM tally");
}

} // namespace crosstune
