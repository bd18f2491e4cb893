#include "server/queries/portability/records.hpp"

#include "server/queries/results/series_results.hpp"
#include "system/dates.hpp"

#include <algorithm>

namespace crosstune::queries {

std::vector<Attempt> attempts_at(store::Connection& db, const std::string& application,
                                 const Problem& problem, const std::string& device) {
    std::vector<Attempt> attempts;
    store::Rows rows = db.query(R"(
        SELECT s.id, k.name, k.version FROM kernels k JOIN series s ON s.kernel = k.id
        WHERE k.application = ? AND s.problem = ? ORDER BY k.name, s.id)",
                                application, to_text(problem));
    while (rows.next()) {
        const store::Series series = store::load_series(db, rows.integer(0));
        if (!device.empty() && device_name(series.platform) != device) {
            continue;
        }
        // Loading an imported kernel reads all its problems, which may be thousands.
        const store::StoredKernel stored = rows.text(2) == imported_version
                                               ? store::StoredKernel{.version = rows.text(2)}
                                               : store::latest_of_version(db, series.kernel);
        if (const auto time_ns = results_of(db, stored, series)->best_time_ns) {
            attempts.push_back(
                {series.kernel, rows.text(1), rows.text(2), series.platform, *time_ns});
        }
    }
    return attempts;
}

void note_record(store::Connection& db, const store::Series& changed, std::int64_t now_ms) {
    const std::string application = store::application_of(db, changed.kernel);
    const std::string device = device_name(changed.platform);
    const std::vector<Attempt> attempts = attempts_at(db, application, changed.problem, device);
    if (attempts.empty()) {
        return;
    }
    const Attempt& fastest = *std::ranges::min_element(attempts, {}, &Attempt::time_ns);
    db.run(R"(
        INSERT INTO records (
            application, problem, device, kernel, version, platform, time_ns, since_ms)
        SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE NOT coalesce((
            SELECT (kernel, version, platform) = (?4, ?5, ?6) FROM records
            WHERE application = ?1 AND problem = ?2 AND device = ?3 ORDER BY id DESC LIMIT 1), 0))",
           application, to_text(changed.problem), device, fastest.kernel, fastest.version,
           fastest.platform.name, fastest.time_ns, now_ms);
    db.run(R"(
        UPDATE records SET time_ns = ? WHERE id = (
            SELECT max(id) FROM records WHERE application = ? AND problem = ? AND device = ?))",
           fastest.time_ns, application, to_text(changed.problem), device);
}

std::vector<RecordEntry> list_records(store::Connection& db, const std::string& application,
                                      const Problem& problem) {
    std::vector<RecordEntry> records;
    store::Rows rows = db.query(R"(
        SELECT device, kernel, version, platform, time_ns, since_ms FROM records
        WHERE application = ? AND problem = ? ORDER BY id)",
                                application, to_text(problem));
    while (rows.next()) {
        records.push_back({rows.text(0), rows.text(1), rows.text(2), rows.text(3), rows.real(4),
                           timestamp_text(rows.integer(5))});
    }
    return records;
}

} // namespace crosstune::queries
