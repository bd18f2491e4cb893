#include "server/store/measurements.hpp"

#include "schema/json/wire.hpp"
#include "server/store/dependencies.hpp"
#include "server/store/kernels.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace crosstune::store {
namespace {

static_assert(std::endian::native == std::endian::little,
              "samples are stored as they lie in memory");

/// The same few texts are read again and again.
template <class T>
const T& decoded(Connection& db, const std::string& text) {
    constexpr std::size_t most_kept = 4096;
    auto& kept = db.memo<std::unordered_map<std::string, T>>();
    if (const auto found = kept.find(text); found != kept.end()) {
        return found->second;
    }
    if (kept.size() == most_kept) {
        kept.clear();
    }
    return kept.emplace(text, decode<T>(text)).first->second;
}

void insert(Connection& db, std::int64_t series, const std::vector<Measurement>& measurements,
            std::optional<std::int64_t> round, const RunContext& context) {
    if (measurements.empty()) {
        return;
    }
    note_dependencies(db, series, measurements, round.has_value(), context);
    const std::int64_t context_id = store_context(db, context);
    for (const Measurement& entry : measurements) {
        const std::vector<double>& samples = entry.samples_ns;
        const bool ok = entry.status == Status::ok;
        check_measurement(entry);
        db.run(R"(
            INSERT INTO measurements (series, settings, status, time_ns, samples_ns, message,
                limit_s, limit_compiling, round, context, load, measured_ms, metrics)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?))",
               series, encode(entry.settings), to_text(entry.status),
               ok ? std::optional(statistics::median(samples)) : std::nullopt,
               pack_samples(samples), entry.message,
               entry.limit ? std::optional(entry.limit->seconds) : std::nullopt,
               entry.limit && entry.limit->compiling, round, context_id, entry.load,
               entry.measured_at_ms, encode(entry.metrics));
    }
    db.run("UPDATE series SET stored = stored + ? WHERE id = ?", std::ssize(measurements), series);
    // A failure can withdraw a best. Times from the search count once their job has ended.
    if (std::ranges::count(measurements, Status::ok, &Measurement::status) <
        std::ssize(measurements)) {
        db.run("INSERT INTO changed_series VALUES (?)", series);
    }
}

bool best_failed_since(Connection& db, std::int64_t series, std::int64_t round) {
    const auto winners = db.texts("SELECT DISTINCT winner FROM current_rounds "
                                  "WHERE series = ? AND id >= ? AND winner IS NOT NULL",
                                  series, round);
    return std::ranges::any_of(winners, [&](const std::string& winner) {
        return has_failed(db, series, decode<Settings>(winner));
    });
}

/// Parsing a kernel would double the time of a look-up, and few kernels state an objective.
statistics::Costs load_costs(Connection& db, const Series& series) {
    if (db.integer(R"(
        SELECT instr(c.bytes, CAST('"objective"' AS BLOB)) FROM bundles b
        JOIN bundle_files f ON f.bundle = b.id AND f.path = b.manifest
        JOIN contents c ON c.sha256 = f.sha256
        WHERE b.kernel = ? ORDER BY b.recency DESC LIMIT 1)",
                   series.kernel) == 0) {
        return {};
    }
    const Kernel kernel = latest_of_version(db, series.kernel).kernel;
    return {kernel_on(kernel, series.platform.backend), series.problem};
}

} // namespace

Settings settings_from(Connection& db, const std::string& text) {
    return decoded<Settings>(db, text);
}

std::vector<double> unpack_samples(const std::string& bytes) {
    std::vector<double> samples(bytes.size() / sizeof(double));
    std::copy_n(bytes.data(), samples.size() * sizeof(double),
                reinterpret_cast<char*>(samples.data()));
    return samples;
}

Blob pack_samples(const std::vector<double>& samples) {
    return {{reinterpret_cast<const char*>(samples.data()), samples.size() * sizeof(double)}};
}

std::int64_t store_context(Connection& db, const RunContext& context) {
    const std::string text = encode(context);
    const std::int64_t known = db.integer("SELECT id FROM contexts WHERE description = ?", text);
    return known != 0
               ? known
               : db.integer("INSERT INTO contexts (description) VALUES (?) RETURNING id", text);
}

std::int64_t count_measurements(Connection& db) {
    return db.integer("SELECT measurements FROM tally");
}

void count_visited(Connection& db, std::int64_t series) {
    db.run(R"(
        UPDATE series SET visited = (
            SELECT count(DISTINCT settings) FROM measurements m WHERE series = ?1
            AND (NOT EXISTS (SELECT 1 FROM outdated WHERE series = ?1)
                 OR context NOT IN (SELECT context FROM outdated WHERE series = ?1))),
            stored = (SELECT count(*) FROM measurements WHERE series = ?1)
        WHERE id = ?1)",
           series);
}

void check_measurement(const Measurement& measurement) {
    if ((measurement.status == Status::ok && measurement.samples_ns.empty()) ||
        !std::ranges::all_of(measurement.samples_ns, statistics::is_valid_time)) {
        throw InputError("the measurement of " + to_text(measurement.settings) +
                         " needs samples, all above 0");
    }
}

std::int64_t ensure_series(Connection& db, std::int64_t kernel, const Problem& problem,
                           std::int64_t platform) {
    return db.integer("INSERT INTO series (kernel, problem, platform) VALUES (?, ?, ?) "
                      "ON CONFLICT DO UPDATE SET problem = problem RETURNING id",
                      kernel, to_text(problem), platform);
}

Series load_series(Connection& db, std::int64_t id) {
    Rows row = db.query("SELECT s.kernel, s.problem, p.description, s.revision FROM series s "
                        "JOIN platforms p ON p.id = s.platform WHERE s.id = ?",
                        id);
    row.next();
    return {id, row.integer(0), parse_problem(row.text(1)), decoded<Platform>(db, row.text(2)),
            row.integer(3)};
}

std::vector<Series> series_of(Connection& db, std::int64_t kernel, const Problem& problem) {
    std::vector<Series> series;
    Rows rows = db.query("SELECT s.id, p.description, s.revision FROM series s JOIN platforms p ON "
                         "p.id = s.platform "
                         "WHERE s.kernel = ? AND s.problem = ? ORDER BY p.name",
                         kernel, to_text(problem));
    while (rows.next()) {
        series.push_back({rows.integer(0), kernel, problem, decoded<Platform>(db, rows.text(1)),
                          rows.integer(2)});
    }
    return series;
}

void add_measurements(Connection& db, std::int64_t series,
                      const std::vector<Measurement>& measurements, const RunContext& context) {
    insert(db, series, measurements, std::nullopt, context);
}

void add_round(Connection& db, std::int64_t series, JobKind kind, const statistics::Round& round,
               const std::optional<Settings>& winner, const RunContext& context) {
    const std::int64_t id =
        db.integer("INSERT INTO rounds (series, kind, winner) VALUES (?, ?, ?) RETURNING id",
                   series, to_text(kind), winner ? std::optional(encode(*winner)) : std::nullopt);
    insert(db, series, round, id, context);
}

std::optional<Settings> load_best(Connection& db, std::int64_t series) {
    const auto winner = db.text(
        "SELECT winner FROM current_rounds WHERE series = ? ORDER BY id DESC LIMIT 1", series);
    return winner ? std::optional(decode<Settings>(*winner)) : std::nullopt;
}

std::vector<Settings> load_past_bests(Connection& db, std::int64_t series, std::int64_t last) {
    std::vector<Settings> bests;
    Rows rows = db.query(
        R"(
        SELECT r.winner FROM rounds r JOIN measurements m ON m.round = r.id
        WHERE r.series = ?1 AND r.winner IS NOT NULL AND m.id <= ?2
          AND m.context NOT IN (SELECT context FROM outdated WHERE series = ?1 AND since < ?2)
        GROUP BY r.winner ORDER BY max(r.id) DESC)",
        series, last);
    while (rows.next()) {
        bests.push_back(decode<Settings>(rows.text(0)));
    }
    return bests;
}

bool has_failed(Connection& db, std::int64_t series, const Settings& settings) {
    return db.integer(
               "SELECT status <> 'ok' FROM current_measurements WHERE series = ? AND settings = ? "
               "ORDER BY id DESC LIMIT 1",
               series, encode(settings)) != 0;
}

statistics::PlatformResults load_results(Connection& db, const Series& series, std::int64_t last) {
    statistics::PlatformResults results{.platform = series.platform,
                                        .costs = load_costs(db, series)};
    Rows entries = db.query(
        R"(
        SELECT r.id, m.settings, m.status, m.samples_ns, m.measured_ms, m.metrics, r.winner
        FROM rounds r JOIN measurements m ON m.round = r.id
        WHERE r.series = ?1 AND m.id <= ?2
          AND m.context NOT IN (SELECT context FROM outdated WHERE series = ?1 AND since < ?2)
        ORDER BY r.id, m.id)",
        series.id, last);
    std::optional<std::string> winner;
    for (std::int64_t round = 0; entries.next(); round = entries.integer(0)) {
        if (entries.integer(0) != round) {
            winner = entries.optional_text(6);
            results.rounds.emplace_back();
        }
        results.rounds.back().push_back({.settings = settings_from(db, entries.text(1)),
                                         .status = parse_enum<Status>(entries.text(2)),
                                         .samples_ns = unpack_samples(entries.text(3)),
                                         .measured_at_ms = entries.integer(4),
                                         .metrics = decode<Metrics>(entries.text(5))});
    }
    if (winner) {
        results.best = decode<Settings>(*winner);
    }
    Rows failures = db.query(
        R"(
        SELECT settings, status, message FROM measurements m
        WHERE series = ?1 AND status <> 'ok' AND id = (
            SELECT id FROM measurements
            WHERE series = ?1 AND settings = m.settings AND id <= ?2
              AND context NOT IN (SELECT context FROM outdated WHERE series = ?1 AND since < ?2)
            ORDER BY id DESC LIMIT 1))",
        series.id, last);
    while (failures.next()) {
        const auto settings = decode<Settings>(failures.text(0));
        results.failures[settings] = {settings, parse_enum<Status>(failures.text(1)),
                                      failures.text(2)};
    }
    return results;
}

std::vector<Known> load_known(Connection& db, std::int64_t series) {
    const std::int64_t final_round =
        db.integer("SELECT max(id) FROM current_rounds WHERE series = ? AND kind = 'tune'", series);
    const bool reopened = best_failed_since(db, series, final_round);
    std::vector<Known> known;
    std::unordered_map<std::string, std::size_t> positions;
    Rows rows = db.query(R"(
        SELECT settings, status, time_ns / coalesce(json_extract(metrics, '$.slowdown'), 1),
            message, limit_s, limit_compiling, round, json_extract(metrics, '$.power_w'), time_ns
        FROM current_measurements WHERE series = ? ORDER BY id)",
                         series);
    while (rows.next()) {
        const auto [position, is_new] = positions.try_emplace(rows.text(0), known.size());
        if (is_new) {
            known.push_back({.settings = settings_from(db, position->first)});
        }
        Known& point = known[position->second];
        point.status = parse_enum<Status>(rows.text(1));
        // The first time is kept, so that later rounds do not reshuffle the choice of finalists.
        if (point.time_ns == 0 || point.status != Status::ok) {
            point.time_ns = rows.real(2);
            point.measured_ns = rows.real(8);
        }
        if (!point.power_w) {
            point.power_w = rows.optional_real(7);
        }
        point.message = rows.text(3);
        point.limit = rows.is_null(4) ? std::nullopt
                                      : std::optional(Limit{rows.real(4), rows.integer(5) != 0});
        point.settled = !reopened && point.status == Status::ok &&
                        (point.settled || (!rows.is_null(6) && rows.integer(6) >= final_round));
    }
    return known;
}

std::string load_judged_by(Connection& db, std::int64_t series) {
    return db
        .text(R"(
        SELECT json_extract(c.description, '$.objective')
        FROM measurements m JOIN contexts c ON c.id = m.context
        WHERE m.round = (SELECT max(id) FROM current_rounds WHERE series = ? AND kind = 'tune')
        LIMIT 1)",
              series)
        .value_or("");
}

} // namespace crosstune::store
