#include "server/queries/overviews/overviews.hpp"
#include "server/queries/portability/advice.hpp"
#include "server/queries/portability/efficiency.hpp"
#include "server/queries/portability/matrix.hpp"
#include "server/queries/results/applications.hpp"
#include "server/routes/memory.hpp"
#include "server/routes/route.hpp"

namespace crosstune::routes {
namespace {

Response matrix(Call& call) {
    const MatrixReport report = call.read([&](store::Connection& db) {
        const std::string group = call.optional("kernels");
        return group.empty() ? queries::matrix_of(db, selection_of(db, call))
                             : queries::matrix_of_group(db, group, call.list("platforms"));
    });
    return wants_figure(call) ? figure_response(figures::matrix_figure(report))
                              : Response{.body = encode(report)};
}

Response advice(Call& call) {
    return call.read_json([&](store::Connection& db) {
        const queries::Selection selection = selection_of(db, call);
        queries::refuse_application(db, selection);
        return queries::advice_for(db, selection, call.required("from"), call.list("to"),
                                   threshold_of(call));
    });
}

Response portable(Call& call) {
    return call.read([&](store::Connection& db) {
        const queries::Selection selection = selection_of(db, call);
        queries::refuse_application(db, selection);
        const PortableReport report = queries::portable_for(db, selection, threshold_of(call));
        return wants_figure(call) ? figure_response(figures::cascade_figure(
                                        report, queries::matrix_of(db, selection)))
                                  : Response{.body = encode(report)};
    });
}

Response efficiency(Call& call) {
    queries::EfficiencyQuestion question{.application = call.required("application"),
                                         .problem =
                                             queries::asked_problem(call.optional("problem")),
                                         .platforms = call.list("platforms"),
                                         .baseline = call.optional("baseline"),
                                         .implementations = call.list("implementations"),
                                         .peaks = call.list("peaks", ';'),
                                         .work = call.optional("work")};
    if (question.baseline.empty()) {
        question.baseline = question.peaks.empty() ? "best" : "peak";
    }
    return call.read_json(queries::efficiency_of, question);
}

Response roofline(Call& call) {
    RooflineReport report = call.read(queries::measured_rooflines);
    if (const std::string device = call.optional("device"); !device.empty()) {
        if (!report.devices.contains(device)) {
            throw NotFound("no roof has been measured on " + device);
        }
        std::erase_if(report.devices, [&](const auto& entry) { return entry.first != device; });
    }
    return wants_figure(call) ? figure_response(figures::roofline_figure(
                                    report, call.read([&](store::Connection& db) {
                                        return queries::list_rates(db, call.memory.summaries);
                                    })))
                              : Response{.body = encode(report)};
}

} // namespace

std::vector<Route> portability_routes() {
    return {{"GET", "/v1/matrix", Access::reader, matrix},
            {"GET", "/v1/advice", Access::reader, advice},
            {"GET", "/v1/portable", Access::reader, portable},
            {"GET", "/v1/efficiency", Access::reader, efficiency},
            {"GET", "/v1/roofline", Access::reader, roofline}};
}

} // namespace crosstune::routes
