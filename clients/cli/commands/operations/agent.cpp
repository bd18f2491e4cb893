#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/node_options.hpp"
#include "clients/cli/options/shared_options.hpp"
#include "clients/cli/options/signals.hpp"
#include "clients/cli/output/logging.hpp"
#include "clients/node/locations.hpp"
#include "system/clock.hpp"
#include "system/text.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

/// How long a platform that has gone is taken to be in the middle of an upgrade.
constexpr std::chrono::seconds upgrade_limit{120};

struct AgentCommandOptions {
    std::vector<std::string> platforms;
    std::vector<std::string> kernels;
    std::string label;
    std::string idle_exit;
    std::string drain;
    std::string log_format;
    ConnectionOptions connection;
    NodeOptions node;
};

void keep_wanted(std::vector<platform::LocalPlatform>& locals,
                 const std::vector<std::string>& wanted) {
    std::vector<Platform> all;
    std::ranges::transform(locals, std::back_inserter(all), &platform::LocalPlatform::platform);
    // The server may have had to give a platform a longer name.
    std::vector<std::string> kept;
    for (const std::string& name : wanted) {
        const auto renamed = std::ranges::find(all, name, distinct_name);
        kept.push_back(identity_of(renamed != all.end() ? *renamed : choose_platform(name, all)));
    }
    std::erase_if(locals, [&](const platform::LocalPlatform& local) {
        return !wanted.empty() && !contains(kept, identity_of(local.platform));
    });
}

/// Options outrank the environment, and both the config. The config's token goes to no other server
/// than its own.
ConnectionOptions connection_for(ConnectionOptions given, const platform::AgentConfig& config) {
    given.server = given.url().empty() ? config.server : given.url();
    if (given.server.empty()) {
        throw InputError(
            R"(an agent needs --server URL, CROSSTUNE_SERVER, or "server" in its config file)");
    }
    if (config.server.empty() || config.server == given.server) {
        if (node::given_or(given.token_file, "CROSSTUNE_TOKEN").empty()) {
            given.token_file = config.token_file;
        }
        if (node::given_or(given.ca_file, "CROSSTUNE_CA_FILE").empty()) {
            given.ca_file = config.ca_file;
        }
        given.plain_http = given.plain_http || config.plain_http;
    }
    return given;
}

Seconds seconds_of(const std::string& given, const char* option, double configured,
                   const std::string& key) {
    const double seconds = given.empty() ? configured : parse_real(given).value_or(-1);
    if (seconds >= 0 && seconds <= 1e8) {
        return Seconds(seconds);
    }
    throw InputError((given.empty() ? key : option) + ": give 0 to 1e8 seconds");
}

daemon::AgentOptions find_platforms(const AgentCommandOptions& options,
                                    const platform::AgentConfig& config) {
    daemon::AgentOptions found = options.node.agent_options();
    keep_wanted(found.platforms, options.platforms);
    found.label = options.label.empty() ? config.label : options.label;
    found.kernels = options.kernels.empty() ? config.kernels : options.kernels;
    return found;
}

std::vector<std::string> platform_names(const daemon::AgentOptions& found) {
    std::vector<std::string> names;
    for (const platform::LocalPlatform& local : found.platforms) {
        names.push_back(local.platform.name);
    }
    return names;
}

/// An agent that connects again and again, until it is due to exit.
class ReconnectingAgent {
public:
    ReconnectingAgent(const AgentCommandOptions& options, const platform::AgentConfig& config)
        : options_(options), config_(config),
          connection_(connection_for(options.connection, config)), server_(connection_.connect()),
          found_(find_platforms(options, config)) {}

    /// Returns whether it ever reached the server.
    bool serve(daemon::Lifetime& lifetime) {
        for (; !lifetime.closing().stop_requested();
             sleep_for(back_off_.next(), lifetime.closing())) {
            try {
                if (found_ || find_platforms_anew()) {
                    connect_and_run(lifetime);
                }
            } catch (const Interrupted&) {
                break;
            } catch (const daemon::SoftwareChanged& error) {
                spdlog::info("{}; connecting anew", error.what());
                earlier_ = platform_names(*found_);
                awaited_until_ = Clock::now() + upgrade_limit;
                found_.reset();
            } catch (const NotFound& error) {
                spdlog::warn("{}; connecting anew", error.what());
            } catch (const Unavailable& error) {
                warn_once(error);
            }
        }
        return has_connected_;
    }

private:
    void connect_and_run(daemon::Lifetime& lifetime) {
        daemon::Agent agent(*server_, *found_, lifetime.closing());
        for (const platform::LocalPlatform& local : found_->platforms) {
            spdlog::info("offering {} to {}", local.platform.name, connection_.server);
        }
        has_connected_ = true;
        warning_.clear();
        back_off_.reset();
        agent.run(lifetime);
    }

    /// In the middle of an upgrade a compiler may not work, which is no reason to leave.
    bool find_platforms_anew() {
        try {
            daemon::AgentOptions found = find_platforms(options_, config_);
            await_missing(platform_names(found));
            found_ = std::move(found);
        } catch (const Error& error) {
            warn_once(error);
        }
        return found_.has_value();
    }

    /// Throws Error while they may still come back. Their number decides, as an upgrade may rename.
    void await_missing(const std::vector<std::string>& names) const {
        if (names.size() >= earlier_.size()) {
            return;
        }
        std::vector<std::string> missing = earlier_;
        std::erase_if(missing, [&](const std::string& name) { return contains(names, name); });
        if (Clock::now() < awaited_until_) {
            throw Error("fewer platforms than before; not found: " + join(missing));
        }
        spdlog::warn("going on without {}; restart the agent once that is mended", join(missing));
    }

    void warn_once(const Error& error) {
        if (std::exchange(warning_, error.what()) != error.what()) {
            spdlog::warn("{}; trying again", error.what());
        }
    }

    const AgentCommandOptions& options_;
    const platform::AgentConfig& config_;
    ConnectionOptions connection_;
    std::unique_ptr<Transport> server_;
    std::optional<daemon::AgentOptions> found_;
    /// The platforms from before the software changed.
    std::vector<std::string> earlier_;
    Clock::time_point awaited_until_;
    BackOff back_off_;
    std::string warning_;
    bool has_connected_ = false;
};

ExitCode run(const AgentCommandOptions& options, const std::stop_token& stop) {
    const std::stop_token stop_now = stop_on_second_signal();
    start_log(options.log_format);
    const platform::AgentConfig config = options.node.agent_config();
    const daemon::LifetimeOptions times{
        .drain = seconds_of(options.drain, "--drain", config.drain_s, config.origin + ": drain_s"),
        .idle_exit = seconds_of(options.idle_exit, "--idle-exit", config.idle_exit_s,
                                config.origin + ": idle_exit_s")};
    try {
        ReconnectingAgent agent(options, config);
        daemon::Lifetime lifetime(times, stop, stop_now);
        if (!agent.serve(lifetime) && !stop.stop_requested()) {
            throw Error("the agent never reached its server");
        }
    } catch (const Error&) {
        // The same signal may have ended the compilers that were being tried.
        if (!stop.stop_requested()) {
            throw;
        }
    }
    return ExitCode::done;
}

} // namespace

Subcommand agent_command() {
    const auto o = std::make_shared<AgentCommandOptions>();
    return {
        Topic::service,
        "agent",
        "Run a server's jobs on this node",
        {{"--server", "URL", "The server (CROSSTUNE_SERVER)", &o->connection.server},
         {"--token-file", "FILE", "Holds the server's token (or set CROSSTUNE_TOKEN to the token)",
          &o->connection.token_file},
         o->connection.ca_file_option(),
         o->connection.plain_http_option(),
         {"--platform", "P", "Offer only this platform; repeatable", &o->platforms},
         {"--kernel", "NAME", "Run only this kernel; repeatable", &o->kernels},
         {"--label", "TEXT", "Shown with the agent by the server", &o->label},
         {"--idle-exit", "SECONDS", "Leave after so long without a job (default: never)",
          &o->idle_exit},
         {"--drain", "SECONDS", "How long a job may go on after SIGTERM or SIGUSR1 (default: 0)",
          &o->drain},
         log_format_option(o->log_format),
         o->node.config_option(),
         o->node.state_option()},
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
