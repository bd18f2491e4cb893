#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "schema/json/wire.hpp"
#include "schema/protocol/job_file.hpp"
#include "system/errors.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct CarryOptions {
    std::string nodes;
    std::vector<std::string> platforms;
    std::string output;
    ConnectionOptions connection;
};

/// Writing lets it end jobs that have nothing left to measure, but a server may hold the database.
std::unique_ptr<Transport> connect(const ConnectionOptions& connection) {
    try {
        return connection.connect(
            connection.url().empty() &&
            std::filesystem::exists(node::database_file(connection.database)));
    } catch (const InputError&) {
        return connection.connect();
    }
}

ExitCode run(const CarryOptions& options, const std::stop_token& stop) {
    const Query query{{"label", options.nodes}, {"platforms", join(options.platforms, ",")}};
    const std::string text =
        connect(options.connection)->call({"GET", make_target("/v1/job-file", query)}, stop);
    const std::size_t count = decode<JobFile>(text).jobs.size();
    if (count == 0) {
        note("no job is pending for those nodes, so nothing was written");
        return ExitCode::failed;
    }
    deliver(text + "\n", options.output, Readers::owner); // It holds sources.
    if (options.output.empty()) {
        return ExitCode::done;
    }
    print(options.connection.json
              ? fmt::format(R"({{"jobs": {}}})", count)
              : fmt::format("{}; on the node, run `crosstune work {} --db local.db`",
                            counted(count, "job"), shell_word(options.output)));
    return ExitCode::done;
}

} // namespace

Subcommand carry_command() {
    const auto o = std::make_shared<CarryOptions>();
    return {Topic::service, "carry",
            "Write pending jobs to a file, for a node with no route to the server",
            o->connection.after(
                {{"NODES", "", "A name that `sweep --offline` was given", &o->nodes},
                 {"--platform", "P",
                  "This platform's jobs; repeatable (default without NODES: all with no agent)",
                  &o->platforms},
                 {"-o,--output", "FILE", "In place of standard output", &o->output}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
