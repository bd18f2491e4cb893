#include "server/queries/results/imported_objective.hpp"

#include "tuner/exchange/csv/csv_table.hpp"

namespace crosstune::queries {

std::string objective_text(const exchange::ResultObjective& objective) {
    return objective.is_time()
               ? "time"
               : (objective.higher_is_better ? "highest " : "lowest ") + objective.name;
}

exchange::ResultObjective parse_objective(const std::string& text) {
    const std::size_t space = text.find(' ');
    return space == std::string::npos
               ? exchange::ResultObjective{}
               : exchange::ResultObjective{text.substr(space + 1), text.starts_with("highest")};
}

bool is_same_objective(const exchange::ResultObjective& a, const exchange::ResultObjective& b) {
    return a.higher_is_better == b.higher_is_better &&
           exchange::csv_key(a.name) == exchange::csv_key(b.name);
}

std::optional<exchange::ResultObjective> imported_objective(store::Connection& db,
                                                            std::int64_t kernel) {
    store::Rows row = db.query(R"(
        SELECT json_extract(c.description, '$.objective') FROM series s
        CROSS JOIN measurements m ON m.series = s.id CROSS JOIN contexts c ON c.id = m.context
        WHERE s.kernel = ? AND m.status = 'ok' LIMIT 1)",
                               kernel);
    return row.next() ? std::optional(parse_objective(row.text(0))) : std::nullopt;
}

} // namespace crosstune::queries
