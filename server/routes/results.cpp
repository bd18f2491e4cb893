#include "server/routes/route.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"

namespace crosstune::routes {
namespace {

Response kernels(Call& call) {
    return {.body = encode(KernelsReport{call.read(store::list_kernels), package::suite_names()})};
}

Response platforms(Call& call) {
    return {.body = encode(PlatformsReport{call.read([&](store::Connection& db) {
                return store::list_platforms(db, call.moment.now_ms);
            })})};
}

} // namespace

std::vector<Route> result_routes() {
    return {{"GET", "/v1/kernels", Access::reader, kernels},
            {"GET", "/v1/platforms", Access::reader, platforms}};
}

} // namespace crosstune::routes
