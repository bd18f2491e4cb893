#include "server/imports/databases/runs.hpp"

#include "schema/json/wire.hpp"
#include "server/store/platforms.hpp"
#include "system/hash.hpp"
#include "tuner/kernel/instance.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::imports {
namespace {

/// Outside a round, so that a long search is never in memory at once.
constexpr std::size_t longest_run = 1000;

CarriedRun begin_run(store::Connection& db, std::int64_t context, std::int64_t round) {
    CarriedRun run;
    store::Rows row = db.query(
        "SELECT c.description, r.kind, r.winner FROM contexts c LEFT JOIN rounds r ON r.id = ? "
        "WHERE c.id = ?",
        round, context);
    row.next();
    run.context = decode<RunContext>(row.text(0));
    if (!row.is_null(1)) {
        run.round = parse_enum<JobKind>(row.text(1));
    }
    if (!row.is_null(2)) {
        run.winner = decode<Settings>(row.text(2));
    }
    return run;
}

Measurement measurement_in(const store::Rows& row) {
    Measurement entry;
    entry.settings = decode<Settings>(row.text(0));
    entry.status = parse_enum<Status>(row.text(1));
    entry.samples_ns = store::unpack_samples(row.text(2));
    entry.message = row.text(3);
    if (!row.is_null(4)) {
        entry.limit = Limit{row.real(4), row.integer(5) != 0};
    }
    entry.load = row.real(6);
    entry.measured_at_ms = row.integer(7);
    entry.metrics = decode<Metrics>(row.text(8));
    return entry;
}

/// It is stored, so it must never change.
std::int64_t digest_of(const std::string& settings, std::string_view samples,
                       std::int64_t measured_ms) {
    constexpr int hexadecimal = 16;
    return std::stoll(
        FieldHash().add(settings).add(samples).add(std::to_string(measured_ms)).hex(15), nullptr,
        hexadecimal);
}

} // namespace

void for_each_run(store::Connection& db, std::int64_t series, const std::string& except_origin,
                  const std::function<void(CarriedRun)>& visit) {
    store::Rows rows = db.query(
        R"(
        SELECT settings, status, samples_ns, message, limit_s, limit_compiling, load, measured_ms,
            metrics, context, round
        FROM measurements m
        WHERE series = ? AND NOT EXISTS (
            SELECT 1 FROM carried_measurements WHERE measurement = m.id AND origin = ?)
        ORDER BY id)",
        series, except_origin);
    for (bool more = rows.next(); more;) {
        const std::int64_t context = rows.integer(9);
        const std::int64_t round = rows.integer(10);
        CarriedRun run = begin_run(db, context, round);
        do {
            run.measurements.push_back(measurement_in(rows));
            more = rows.next();
        } while (more && rows.integer(9) == context && rows.integer(10) == round &&
                 (run.round || run.measurements.size() < longest_run));
        visit(std::move(run));
    }
}

void note_pruned(store::Connection& db, std::int64_t measurement) {
    store::Rows row =
        db.query("SELECT series, settings, samples_ns, measured_ms FROM measurements WHERE id = ?",
                 measurement);
    row.next();
    db.run("INSERT OR IGNORE INTO pruned_measurements VALUES (?, ?)", row.integer(0),
           digest_of(row.text(1), row.text(2), row.integer(3)));
}

void drop_stored(store::Connection& db, std::int64_t series, CarriedRun& run) {
    const auto is_stored = [&](const Measurement& entry) {
        return db.integer(
                   R"(
            SELECT 1 FROM (
                SELECT measured_ms, status, samples_ns, round FROM measurements
                WHERE series = ?1 AND settings = ?2
                UNION ALL SELECT measured_ms, status, samples_ns, round FROM withdrawn_measurements
                WHERE series = ?1 AND settings = ?2)
            WHERE measured_ms = ?3 AND status = ?4 AND samples_ns = ?5
              AND (round IS NOT NULL) = ?6)",
                   series, encode(entry.settings), entry.measured_at_ms, to_text(entry.status),
                   store::pack_samples(entry.samples_ns), run.round.has_value()) != 0;
    };
    if (!run.round) {
        std::erase_if(run.measurements, [&](const Measurement& entry) {
            return is_stored(entry) ||
                   db.integer("SELECT 1 FROM pruned_measurements WHERE series = ? AND digest = ?",
                              series,
                              digest_of(encode(entry.settings),
                                        store::pack_samples(entry.samples_ns).bytes,
                                        entry.measured_at_ms)) != 0;
        });
    } else if (std::ranges::any_of(run.measurements, is_stored)) {
        run.measurements.clear();
    }
}

Platform adopt_platform(store::Connection& db, const Platform& platform) {
    store::check_platform(platform);
    const std::int64_t id =
        db.integer("SELECT id FROM platforms WHERE identity = ?", identity_of(platform));
    return store::load_platform(db, id != 0 ? id : store::store_platform(db, platform));
}

store::Series adopt_series(store::Connection& db, const store::StoredKernel& kernel,
                           const Problem& problem, const Platform& platform) {
    if (complete_problem(kernel.kernel, problem) != problem) {
        throw InputError(fmt::format(R"("{}" is not a whole problem of {})", to_text(problem),
                                     kernel.kernel.name));
    }
    const std::int64_t stored = store::platform_id(db, adopt_platform(db, platform).name);
    return store::load_series(db, store::ensure_series(db, kernel.id, problem, stored));
}

} // namespace crosstune::imports
