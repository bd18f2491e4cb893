#include "clients/cli/best_look_up.hpp"

#include "clients/cli/terminal.hpp"
#include "schema/text.hpp"
#include "schema/wire.hpp"

#include <fmt/core.h>

namespace crosstune::cli {

BestReport look_up_best(Transport& server, Query query, const std::stop_token& stop) {
    const std::string wanted = query.at("platform");
    const auto report = decode<PlatformsReport>(server.call({"GET", "/v1/platforms"}, stop));
    const std::vector<Platform> platforms(report.platforms.begin(), report.platforms.end());
    if (const Platform* found = match_platform(wanted, platforms)) {
        query["platform"] = found->name;
    }
    auto best = decode<BestReport>(server.call({"GET", make_target("/v1/best", query)}, stop));
    if (!contains(names_of(platforms), best.platform)) {
        note(fmt::format(R"(unknown platform "{}" ({}))", wanted,
                         suggest(wanted, names_of(platforms), "platforms")));
    }
    return best;
}

} // namespace crosstune::cli
