#include "clients/cli/best_look_up.hpp"

#include "clients/cli/terminal.hpp"
#include "clients/cpp/this_platform.hpp"
#include "schema/wire.hpp"
#include "tuner/lookup/look_up.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

std::string whole_name(const std::string& wanted, const std::vector<Platform>& platforms) {
    const Platform* found = match_platform(wanted, platforms);
    return found == nullptr ? wanted : found->name;
}

LookUpReport remarked(LookUpReport best) {
    if (best.note) {
        note(*best.note);
    }
    return best;
}

} // namespace

LookUpReport look_up_best(Transport& server, Query query, const std::stop_token& stop) {
    const auto report = decode<PlatformsReport>(server.call({"GET", "/v1/platforms"}, stop));
    query["platform"] =
        whole_name(query.at("platform"), {report.platforms.begin(), report.platforms.end()});
    return remarked(
        decode<LookUpReport>(server.call({"GET", make_target("/v1/best", query)}, stop)));
}

LookUpReport look_up_in_file(const std::string& text, const std::string& origin,
                             const Query& query) {
    const auto catalogue = read_catalogue(text, origin);
    const SettingsFile& file = catalogue->file();
    if (!catalogue->is_of(query.at("kernel"))) {
        throw NotFound(fmt::format("{} has the settings of {}@{}, and not of {}", origin,
                                   file.kernel, file.version, query.at("kernel")));
    }
    client::Config config = client::config_from_environment();
    if (const std::string& wanted = query.at("platform"); !wanted.empty()) {
        std::vector<Platform> platforms;
        for (const PlatformSketch& known : file.platforms) {
            platforms.push_back(
                {.name = known.name, .backend = known.backend, .compiler = known.compiler});
        }
        config.platform = whole_name(wanted, platforms);
    }
    for (const char* option : {"backend", "limits"}) {
        if (!query.at(option).empty()) {
            config.set(option, query.at(option));
        }
    }
    Question question =
        client::ThisPlatform().question_for(client::likely_backends(*catalogue), config);
    const std::string& sizes = query.at("problem");
    question.problem = sizes == "none" && file.forms.empty()
                           ? Problem{}
                           : catalogue->whole_problem(parse_problem(sizes));
    const Choice choice = look_up(*catalogue, question);
    if (!choice.match) {
        throw NotFound(*choice.note);
    }
    return remarked(report_of(choice, question.problem));
}

} // namespace crosstune::cli
