#include "clients/cli/dashboard_files.hpp"
#include "clients/cli/options/listening.hpp"
#include "clients/cli/options/shared_options.hpp"
#include "clients/cli/output/logging.hpp"
#include "clients/node/locations.hpp"
#include "clients/slurm/own_server.hpp"
#include "server/service/service.hpp"

#include <malloc.h>
#include <spdlog/spdlog.h>

#include <cmath>

namespace crosstune::cli {
namespace {

struct ServeOptions {
    std::string database;
    ListenOptions listening{"127.0.0.1:7878"};
    std::string log_format;
    double lease_s = 20;
    bool open_reads = false;
    bool until_unused = false;
    bool closed_reads = false;
};

ExitCode run(const ServeOptions& options, const std::stop_token& stop) {
    start_log(options.log_format);
    if (std::isnan(options.lease_s) || options.lease_s < 0.5 || options.lease_s > 86400) {
        throw InputError("--lease: give 0.5 to 86400 seconds");
    }
    if (options.open_reads && options.closed_reads) {
        throw InputError("give --open-reads or --closed-reads, not both");
    }
    options.listening.check();
#ifdef M_ARENA_MAX
    // By default there are eight heaps for each core, and each keeps what it once needed.
    ::mallopt(M_ARENA_MAX, 4);
#endif
    const std::filesystem::path file = node::database_file(options.database);
    // It goes after the service, so that whoever waits for it finds the file free.
    std::optional<slurm::UntilUnused> needed;
    service::Service service(
        {.database = file,
         .mode = service::ServiceOptions::Mode::serving,
         .lease = std::chrono::milliseconds(static_cast<std::int64_t>(options.lease_s * 1000)),
         .open_reads = options.open_reads,
         .closed_reads = options.closed_reads,
         .dashboard = dashboard_files()});
    const std::stop_token end = options.until_unused ? needed.emplace(file, stop).token() : stop;
    options.listening.serve(service, file, end, [&](const std::string& url) {
        service.announce(url);
        spdlog::info("serving {} at {} with the admin token in {}", file.string(), url,
                     service.token_file().string());
    });
    return ExitCode::done;
}

} // namespace

Subcommand serve_command() {
    const auto o = std::make_shared<ServeOptions>();
    return {
        Topic::service, "serve", "Serve a database to agents and clients over HTTP",
        o->listening.after(
            {{"--db", "FILE", "The database; the admin token is written to FILE.token",
              &o->database},
             {"--listen", "HOST:PORT", "Default 127.0.0.1:7878; port 0 takes a free one",
              &o->listening.listen},
             {"--open-reads", "", "Let other users and machines read without a token",
              &o->open_reads},
             {"--closed-reads", "", "Ask even the server's own user for a token to read",
              &o->closed_reads},
             {"--until-unused", "",
              "End when no `sweep --slurm` needs it, as one that it starts does", &o->until_unused},
             {"--lease", "SECONDS", "How long a silent agent keeps its job (default: 20)",
              &o->lease_s},
             log_format_option(o->log_format)}),
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
