#include "server/queries/results/result_rows.hpp"

#include "schema/json/wire.hpp"
#include "server/queries/results/imported_objective.hpp"
#include "tuner/statistics/objective.hpp"

namespace crosstune::queries {

void for_each_result(store::Connection& db, const store::StoredKernel& stored,
                     const store::Series& series,
                     const std::function<void(const exchange::ResultRow&)>& visit) {
    const bool imported = stored.is_imported();
    exchange::ResultRow row{
        .kernel = stored.kernel.name, .platform = series.platform.name, .problem = series.problem};
    if (imported) {
        row.objective = imported_objective(db, stored.id).value_or(exchange::ResultObjective{});
    } else if (const Objective& own = stored.kernel.objective; own.kind != Objective::Kind::time) {
        row.objective = {own.name, own.higher_is_better};
    }
    if (series.platform.backend != Backend::unknown) {
        row.backend = series.platform.backend;
    }
    const statistics::Costs costs(kernel_on(stored.kernel, series.platform.backend),
                                  series.problem);
    store::Rows rows = db.query(R"(
        SELECT settings, status, time_ns, samples_ns, message, measured_ms,
            coalesce(json_extract(c.description, '$.unit'), 'ns'), metrics
        FROM current_measurements m JOIN contexts c ON c.id = m.context WHERE series = ?
        ORDER BY m.id)",
                                series.id);
    while (rows.next()) {
        row.settings = decode<Settings>(rows.text(0));
        row.status = parse_enum<Status>(rows.text(1));
        row.time_ns = rows.real(2);
        row.samples_ns = store::unpack_samples(rows.text(3));
        row.message = rows.text(4);
        row.measured_at_ms = rows.integer(5);
        row.unit = rows.text(6);
        row.objective_value = 0;
        if (row.status == Status::ok && !row.objective.is_time()) {
            Measurement entry{.settings = row.settings,
                              .samples_ns = row.samples_ns,
                              .metrics = decode<Metrics>(rows.text(7))};
            row.objective_value =
                imported ? entry.metrics[objective_metric] : costs.value_of(entry).value_or(0);
        }
        visit(row);
    }
}

} // namespace crosstune::queries
