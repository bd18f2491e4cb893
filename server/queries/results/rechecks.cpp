#include "server/queries/results/rechecks.hpp"

#include "schema/json/wire.hpp"
#include "system/dates.hpp"

#include <fmt/core.h>

namespace crosstune::queries {
namespace {

constexpr std::int64_t listed_for_ms = std::int64_t{30} * 24 * 3600 * 1000;

Recheck load_recheck(store::Connection& db, std::int64_t id) {
    store::Rows row = db.query(R"(
        SELECT k.name, k.version, s.problem, p.name, r.earlier, r.later, r.noticed_ms,
            r.checked_ms, r.earlier_time_ns, r.time_ns, r.slowdown
        FROM rechecks r JOIN series s ON s.id = r.series JOIN kernels k ON k.id = s.kernel
        JOIN platforms p ON p.id = s.platform WHERE r.id = ?)",
                               id);
    row.next();
    Recheck recheck{.kernel = row.text(0),
                    .version = row.text(1),
                    .problem = parse_problem(row.text(2)),
                    .platform = row.text(3),
                    .noticed_at = timestamp_text(row.integer(6)),
                    .checked_at = row.optional_timestamp(7),
                    .earlier_time_ns = row.optional_real(8),
                    .time_ns = row.optional_real(9),
                    .slowdown = row.optional_real(10)};
    auto earlier = decode<RunContext>(row.text(4));
    for (const auto& [name, version] : decode<RunContext>(row.text(5))) {
        recheck.changes.push_back(fmt::format("{}: {} to {}", name, earlier[name], version));
    }
    return recheck;
}

} // namespace

std::optional<Recheck> latest_recheck(store::Connection& db, std::int64_t series) {
    const std::int64_t id = db.integer("SELECT max(id) FROM rechecks WHERE series = ?", series);
    return id == 0 ? std::nullopt : std::optional(load_recheck(db, id));
}

std::vector<Recheck> list_rechecks(store::Connection& db, std::int64_t now_ms) {
    std::vector<Recheck> rechecks;
    for (const std::int64_t id : db.integers(R"(
        SELECT id FROM rechecks r WHERE (checked_ms IS NULL AND wanted)
        OR (slowdown IS NOT NULL AND checked_ms > ?
            AND id = (SELECT max(id) FROM rechecks WHERE series = r.series))
        ORDER BY id DESC LIMIT 100)",
                                             now_ms - listed_for_ms)) {
        rechecks.push_back(load_recheck(db, id));
    }
    return rechecks;
}

} // namespace crosstune::queries
