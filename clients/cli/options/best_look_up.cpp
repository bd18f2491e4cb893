#include "clients/cli/options/best_look_up.hpp"

#include "agent/platform/node_files.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/this_platform.hpp"
#include "schema/protocol/fetch.hpp"
#include "system/dates.hpp"
#include "tuner/lookup/look_up.hpp"
#include "tuner/lookup/nearness.hpp"
#include "tuner/lookup/writing/descriptions.hpp"

#include <fmt/core.h>

#include <algorithm>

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

/// The tuned platform that a sweep here would use, where a program could not tell: an OpenCL
/// device, or one that the agent's config describes. Empty if there is none.
std::string platform_as_swept(const lookup::SettingsIndex& index, const PlatformDescription& seen,
                              std::optional<Backend> backend) {
    const std::vector<PlatformDescription>& known = index.file().platforms;
    const std::vector<std::string>& tuned = index.tuned();
    const PlatformDescription* plain = lookup::recognise(seen, known, tuned);
    const auto may_be_here = [&](const std::string& name) {
        const PlatformDescription& platform = index.platform(name);
        return platform.backend != seen.backend || platform.labelled ||
               node::chooses_own_device(platform.backend);
    };
    if ((plain != nullptr && contains(tuned, plain->name)) ||
        std::ranges::none_of(tuned, may_be_here)) {
        return "";
    }
    for (const platform::LocalPlatform& local : NodeOptions{}.platforms()) {
        PlatformDescription here = lookup::description_of(local.platform);
        here.name = here.labelled ? here.name : "";
        const PlatformDescription* found = lookup::recognise(here, known, tuned);
        if (found != nullptr && contains(tuned, found->name) &&
            backend.value_or(here.backend) == here.backend) {
            return found->name;
        }
    }
    return "";
}

} // namespace

void check_node_files(LookUpReport& best) {
    std::vector<std::string> changes;
    for (const auto& [path, version] : best.node_files) {
        if (const std::string here = platform::content_version(path);
            here != version && here != platform::absent_file) {
            changes.push_back(fmt::format("file {}: {} to {}", path, version, here));
        }
    }
    if (!changes.empty() && !best.stale) {
        best.stale = true;
        best.recheck = Recheck{best.kernel,   best.version, best.problem,
                               best.platform, changes,      timestamp_text(now_ms())};
    }
}

LookUpReport look_up_best(Transport& server, Query query, const std::stop_token& stop) {
    const auto report = fetch<PlatformsReport>(server, "/v1/platforms", {}, stop);
    query["platform"] =
        whole_name(query.at("platform"), {report.platforms.begin(), report.platforms.end()});
    return remarked(fetch<LookUpReport>(server, "/v1/best", query, stop));
}

LookUpReport look_up_in_file(const std::string& text, const std::string& origin,
                             const Query& query) {
    const auto index = lookup::read_settings_index(text, origin);
    const SettingsFile& file = index->file();
    if (!index->is_of(query.at("kernel"))) {
        throw NotFound(fmt::format("{} has the settings of {}@{}, and not of {}", origin,
                                   file.kernel, file.version, query.at("kernel")));
    }
    node::Config config = node::config_from_environment();
    if (const std::string& wanted = query.at("platform"); !wanted.empty()) {
        std::vector<Platform> platforms;
        for (const PlatformDescription& known : file.platforms) {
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
    const auto asked = [&] {
        return node::ThisPlatform().question_for(node::likely_backends(*index), config);
    };
    lookup::Question question = asked();
    if (config.platform.empty() &&
        !(config.platform = platform_as_swept(*index, question.platform, config.backend)).empty()) {
        question = asked();
    }
    const std::string& sizes = query.at("problem");
    question.problem = sizes == "none" && file.forms.empty()
                           ? Problem{}
                           : index->whole_problem(parse_problem(sizes));
    const Choice choice = lookup::look_up(*index, question);
    if (!choice.match) {
        throw NotFound(*choice.note);
    }
    return remarked(lookup::report_of(choice, question.problem));
}

} // namespace crosstune::cli
