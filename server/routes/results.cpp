#include "schema/wire.hpp"
#include "server/queries/best.hpp"
#include "server/queries/subject.hpp"
#include "server/routes/route.hpp"
#include "server/store/platforms.hpp"

namespace crosstune {
namespace {

Response best(Call& call) {
    return {.body = encode(call.read([&](Connection& db) {
                const std::string kernel = call.required("kernel");
                if (call.optional("platform").empty()) {
                    find_kernel(db, kernel); // An unknown kernel is the more useful answer.
                }
                return look_up_best(db, kernel, call.required("platform"),
                                    asked_problem(call.optional("problem")));
            }))};
}

Response kernels(Call& call) {
    return {.body = encode(KernelsReport{call.read(list_kernels), suite_names()})};
}

Response platforms(Call& call) {
    return {.body = encode(PlatformsReport{call.read(
                [&](Connection& db) { return list_platforms(db, call.moment.now_ms); })})};
}

} // namespace

std::vector<Route> result_routes() {
    return {{"GET", "/v1/best", Access::reader, best},

            {"GET", "/v1/kernels", Access::reader, kernels},
            {"GET", "/v1/platforms", Access::reader, platforms}};
}

} // namespace crosstune
