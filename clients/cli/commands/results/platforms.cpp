#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/cli/output/document.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/reports.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct PlatformsOptions {
    ConnectionOptions connection;
    NodeOptions node;
};

/// Adds this node's platforms that the database lacks, and returns the identities of all of them.
std::vector<std::string> add_local(PlatformsReport& report,
                                   const std::vector<platform::LocalPlatform>& locals) {
    std::vector<std::string> stored;
    for (const Platform& platform : report.platforms) {
        stored.push_back(identity_of(platform));
    }
    std::vector<std::string> here;
    for (const platform::LocalPlatform& local : locals) {
        here.push_back(identity_of(local.platform));
        if (!contains(stored, here.back())) {
            stored.push_back(here.back());
            PlatformEntry entry{local.platform};
            if (contains(names_of(report.platforms), entry.name)) {
                entry.name = distinct_name(entry);
            }
            report.platforms.push_back(entry);
        }
    }
    return here;
}

ExitCode run(const PlatformsOptions& options, const std::stop_token& stop) {
    auto report = fetch<PlatformsReport>(*options.connection.connect(), "/v1/platforms", {}, stop);
    const bool local = options.connection.url().empty();
    const auto here = add_local(report, local ? options.node.platforms()
                                              : std::vector<platform::LocalPlatform>{});
    if (options.connection.json) {
        print(encode(report, 2));
        return ExitCode::done;
    }
    if (report.platforms.empty()) {
        print(local ? "No g++ or clang++ on the PATH builds OpenMP code."
                    : "No agent has connected yet.");
        return ExitCode::done;
    }
    std::vector<TableRow> rows{{"platform", "back end", "device", "cores", "compiler", "flags",
                                local ? "on this node" : "agents"}};
    for (const PlatformEntry& entry : report.platforms) {
        const char* present = contains(here, identity_of(entry)) ? "yes" : "no";
        if (entry.cores == 0) {
            rows.push_back({entry.name, to_text(entry.backend), "(imported)"});
            continue;
        }
        rows.push_back(
            {entry.name, to_text(entry.backend), entry.device, std::to_string(entry.cores),
             fmt::format("{} {} ({})", entry.compiler, entry.compiler_major, entry.target),
             join(entry.flags, " "), local ? present : std::to_string(entry.agents)});
    }
    print(table_document(rows));
    return ExitCode::done;
}

} // namespace

Subcommand platforms_command() {
    const auto o = std::make_shared<PlatformsOptions>();
    return {Topic::service, "platforms",
            "List the platforms in the database and, with no server, on this node",
            o->connection.after({o->node.config_option()}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
