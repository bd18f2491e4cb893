#include "agent/profiler/metrics.hpp"
#include "clients/cli/options/kernel_argument.hpp"
#include "clients/cli/sweeps/sweep_session.hpp"
#include "clients/cli/views/profile_view.hpp"
#include "clients/cli/views/views.hpp"
#include "schema/json/wire.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::cli {
namespace {

struct ProfileOptions {
    std::string problem;
    std::string metrics_file;
    ProfileRequest request;
    bool compare = false;
    bool list = false;
    ConnectionOptions connection;
    NodeOptions node;
};

std::vector<std::string> wanted_metrics(const ProfileOptions& options) {
    if (options.metrics_file.empty() && options.request.metrics.empty()) {
        return options.request.vary.empty() ? profiler::portable_metrics()
                                            : std::vector<std::string>{"branches"};
    }
    std::vector<std::string> metrics;
    if (!options.metrics_file.empty()) {
        metrics = profiler::read_metric_names(options.metrics_file);
    }
    for (const std::string& name : options.request.metrics) {
        if (name != "kernelDuration" && !contains(metrics, name)) {
            metrics.push_back(name);
        }
    }
    return metrics;
}

ProfileRequest request_of(const ProfileOptions& options) {
    ProfileRequest request = options.request;
    request.problem = parse_problem(options.problem);
    request.metrics = wanted_metrics(options);
    if (options.compare && request.settings.size() < 2 && request.platforms.size() < 2) {
        const bool has_other = !request.settings.empty() && request.settings[0] != "default";
        request.settings = {has_other ? request.settings[0] : "best", "default"};
    }
    if (auto package = local_package(request.kernel)) {
        request.bundle = std::move(package->bundle);
    }
    return request;
}

void note_failures(const SweepReport& sweep, const ProfileReport& report) {
    for (const SweepResult& result : sweep.results) {
        if (result.error) {
            note(fmt::format("nothing was profiled on {}: {}", result.platform, *result.error));
        }
    }
    for (const Profile& profile : report.profiles) {
        if (profile.status && profile.status != Status::ok) {
            note(fmt::format("{} on {}: {}: {}", profile.label, profile.platform,
                             to_text(*profile.status), profile.message));
        }
    }
}

/// Each reason is given once. The table shows where it applies.
void note_unavailable(const ProfileReport& report) {
    std::map<std::string, std::set<std::string>> by_reason;
    for (const Profile& profile : report.profiles) {
        for (const auto& [metric, reason] : profile.unavailable) {
            by_reason[reason].insert(metric);
        }
    }
    for (const auto& [reason, metrics] : by_reason) {
        note(fmt::format("unavailable: {}: {}", join({metrics.begin(), metrics.end()}), reason));
    }
}

ExitCode run(const ProfileOptions& options, const std::stop_token& stop) {
    if (options.list) {
        print_counters(options.connection.json);
        return ExitCode::done;
    }
    if (options.request.kernel.empty()) {
        throw InputError("give a KERNEL to profile, or --list to see what this node can count");
    }
    const std::string body = encode(request_of(options));
    SweepSession session(options.connection, options.node, stop);
    const SweepReport sweep = session.finish(session.submit({"POST", "/v1/profiles", body}));
    const auto report = decode<ProfileReport>(
        session.server().call({"GET", fmt::format("/v1/profiles/{}", sweep.id)}, stop));
    note_failures(sweep, report);
    note_unavailable(report);
    if (options.connection.json) {
        print(profile_json(report));
    } else {
        print(title_of(report.kernel, report.version, report.problem) + "\n");
        print(options.request.vary.empty() ? side_by_side(report) : curves(report));
    }
    const bool any_ran = std::ranges::any_of(
        report.profiles, [](const Profile& profile) { return profile.status == Status::ok; });
    return sweep.state == SweepState::done && any_ran ? ExitCode::done : ExitCode::failed;
}

} // namespace

Subcommand profile_command() {
    const auto o = std::make_shared<ProfileOptions>();
    return {Topic::tuning, "profile",
            "Count what a kernel does with its best, default or given settings",
            o->connection.after({
                {"KERNEL", "", "A folder, a kernel.json, or a name from the suite or the database",
                 &o->request.kernel},
                {"--problem", "n=1,m=2", "Sizes in place of the kernel's own", &o->problem},
                {"--platform", "P", "Profile only here; repeatable (default: all with an agent)",
                 &o->request.platforms},
                {"--settings", "best|default|a=1,b=2",
                 "Repeatable (default: the best, or else the default)", &o->request.settings},
                {"--metrics", "FILE", "Metrics, one a line (default: the portable ones)",
                 &o->metrics_file},
                {"--metric", "NAME", "One metric; repeatable", &o->request.metrics},
                {"--compare", "",
                 "Two --settings or two --platform side by side; with fewer, beside the default",
                 &o->compare},
                {"--vary", "PARAMETER", "Profile each of its values (default metric: branches)",
                 &o->request.vary},
                {"--list", "", "Show what this node can count", &o->list},
                o->node.config_option(),
                o->node.state_option(),
            }),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
