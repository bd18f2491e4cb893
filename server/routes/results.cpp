#include "server/routes/route.hpp"
#include "server/store/kernels.hpp"
#include "server/store/platforms.hpp"

namespace crosstune {
namespace {

Response kernels(Call& call) {
    return {.body = encode(KernelsReport{call.read(list_kernels), suite_names()})};
}

Response platforms(Call& call) {
    return {.body = encode(PlatformsReport{call.read(
                [&](Connection& db) { return list_platforms(db, call.moment.now_ms); })})};
}

} // namespace

std::vector<Route> result_routes() {
    return {{"GET", "/v1/kernels", Access::reader, kernels},
            {"GET", "/v1/platforms", Access::reader, platforms}};
}

} // namespace crosstune
