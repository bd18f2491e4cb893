// The points in time that `prune` and `withdraw` are given.
#pragma once

#include <cstdint>
#include <string>

namespace crosstune::upkeep {

/// Milliseconds since the epoch, from `2026-01-31` or `2026-01-31T14:00[:00][Z]` in UTC, or from an
/// age: `90d`, `12h`, `30m`, `45s`. Throws InputError, which begins with `place`.
std::int64_t parse_instant(const std::string& place, const std::string& text, std::int64_t now_ms);

} // namespace crosstune::upkeep
