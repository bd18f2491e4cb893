#pragma once

#include <cstdint>

namespace crosstune::scheduler {

/// What every step of scheduling needs to know. Lease times use this clock only.
struct Moment {
    std::int64_t now_ms = 0;
    /// How long a lease, and an agent, lasts without a sign of life.
    std::int64_t lease_ms = 0;
    /// See DatabaseLock. Agents serve only the sweeps of their own holder.
    std::int64_t holder = 0;
};

} // namespace crosstune::scheduler
