#include "server/store/audit.hpp"

#include "schema/measurement.hpp"
#include "system/dates.hpp"

namespace crosstune::store {

void record_action(Connection& db, const Bearer& who, std::int64_t now_ms,
                   const std::string& action) {
    db.run("INSERT INTO audit (at_ms, who, token, action) VALUES (?, ?, nullif(?, 0), ?)", now_ms,
           who.name, who.token, action);
}

AuditReport read_audit(Connection& db, const std::string& who, std::int64_t before,
                       std::int64_t limit) {
    AuditReport report;
    Rows rows = db.query("SELECT id, at_ms, who, token, action FROM audit "
                         "WHERE ?1 IN ('', who) AND id < ?2 ORDER BY id DESC LIMIT ?3",
                         who, before, limit);
    while (rows.next()) {
        report.entries.push_back({.id = rows.integer(0),
                                  .at = timestamp_text(rows.integer(1)),
                                  .who = rows.text(2),
                                  .token = rows.optional_integer(3),
                                  .action = rows.text(4)});
    }
    return report;
}

} // namespace crosstune::store
