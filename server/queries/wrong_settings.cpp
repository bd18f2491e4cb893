#include "server/queries/wrong_settings.hpp"

namespace crosstune {

bool WrongSettings::has(const std::string& platform, const std::string& settings) const {
    const auto own = by_platform.find(platform);
    return everywhere.contains(settings) ||
           (own != by_platform.end() && own->second.contains(settings));
}

WrongSettings wrong_settings(Connection& db, std::int64_t kernel) {
    // Where every variant crashes, as for want of memory, that says nothing about any of them.
    Rows rows = db.query(R"(
        SELECT p.name, m.settings, m.status = 'wrong_result' AND NOT EXISTS (
            SELECT 1 FROM series other
            WHERE other.kernel = s.kernel AND other.problem = s.problem AND 'ok' = (
                SELECT status FROM current_measurements
                WHERE series = other.id AND settings = m.settings ORDER BY id DESC LIMIT 1))
        FROM series s CROSS JOIN platforms p ON p.id = s.platform
        CROSS JOIN measurements m INDEXED BY measurements_that_failed ON m.series = s.id
        WHERE s.kernel = ? AND m.status <> 'ok'
        AND (m.status = 'wrong_result' OR m.status = 'crash' AND EXISTS (
            SELECT 1 FROM current_rounds WHERE series = s.id AND winner IS NOT NULL))
        AND m.id = (
            SELECT id FROM current_measurements
            WHERE series = s.id AND settings = m.settings ORDER BY id DESC LIMIT 1))",
                         kernel);
    WrongSettings wrong;
    while (rows.next()) {
        (rows.integer(2) != 0 ? wrong.everywhere : wrong.by_platform[rows.text(0)])
            .insert(rows.text(1));
    }
    return wrong;
}

} // namespace crosstune
