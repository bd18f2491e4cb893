#include "clients/cli/dashboard_files.hpp"
#include "clients/cli/options/connection.hpp"
#include "clients/cli/options/listening.hpp"
#include "clients/cli/output/terminal.hpp"
#include "clients/node/locations.hpp"
#include "clients/slurm/detached.hpp"
#include "clients/transport/server_url.hpp"
#include "server/service/service.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace crosstune::cli {
namespace {

constexpr const char* usual_address = "127.0.0.1:7879";

struct DashboardOptions {
    ConnectionOptions connection;
    ListenOptions listening{""};
    bool no_browser = false;
};

/// Not a `Process`, which would take the user's browser with it when this command ends.
void open_browser(const std::string& url) {
    std::string program = node::environment("BROWSER");
    if (program.empty() &&
        (node::environment("DISPLAY") + node::environment("WAYLAND_DISPLAY")).empty()) {
        return;
    }
    program = program.empty() ? "xdg-open" : program;
    if (!slurm::spawn_detached(program, {program, url}, environ, open_file("/dev/null", O_RDWR))) {
        note(fmt::format("cannot run {}; open the URL yourself", program));
    }
}

void present(const DashboardOptions& options, const transport::ServerUrl& url) {
    if (!url.pin.empty()) {
        note("a browser cannot use the pin, and will warn of the certificate; accept it only if "
             "its SHA-256 fingerprint is " +
             url.pin);
    }
    const std::string page =
        (url.uses_tls ? "https://" : "http://") + url.authority + url.prefix + "/";
    print(page);
    if (!options.no_browser) {
        open_browser(page);
    }
}

/// A reader takes a file that is absent for empty, for good, and would never show the first sweep.
void create_if_absent(const std::filesystem::path& file) {
    if (!std::filesystem::exists(file)) {
        const service::Service creator(
            {.database = file, .mode = service::ServiceOptions::Mode::embedded});
    }
}

void serve_locally(const DashboardOptions& options, const std::stop_token& stop) {
    ListenOptions listening = options.listening;
    listening.listen = listening.listen.empty() ? usual_address : listening.listen;
    listening.check();
    const std::filesystem::path file = node::database_file(options.connection.database);
    create_if_absent(file);
    service::Service service({.database = file, .dashboard = dashboard_files()});
    bool is_ready = false;
    const auto on_ready = [&](const std::string& announced) {
        is_ready = true;
        const transport::ServerUrl url = transport::parse_server_url(announced);
        note(fmt::format("showing {} until Ctrl-C", file.string()));
        if (dashboard_files().empty()) {
            note("this build has no dashboard; the page says how to get it");
        }
        if (!is_loopback(url.host)) {
            note("other machines need a token from `crosstune token create` on this database");
        } else if (!node::environment("SSH_CONNECTION").empty()) {
            note(fmt::format(
                "to reach it from your own machine: ssh -L {0}:127.0.0.1:{0} THIS_HOST", url.port));
        }
        present(options, url);
    };
    try {
        listening.serve(service, file, stop, on_ready);
    } catch (const Error&) {
        if (is_ready || !options.listening.listen.empty()) {
            throw;
        }
        // On a login node, someone else is likely to have the usual port.
        listening.listen = "127.0.0.1:0";
        listening.serve(service, file, stop, on_ready);
    }
}

ExitCode run(DashboardOptions options, const std::stop_token& stop) {
    const std::string server = options.connection.url();
    if (server.empty()) {
        serve_locally(options, stop);
        return ExitCode::done;
    }
    options.connection.plain_http = options.listening.plain_http;
    options.connection.connect()->call({"GET", "/healthz"}, stop);
    present(options, transport::parse_server_url(server));
    return ExitCode::done;
}

} // namespace

Subcommand dashboard_command() {
    const auto o = std::make_shared<DashboardOptions>();
    return {Topic::service, "dashboard", "Show a database in the browser",
            o->listening.after(
                {{"--db", "FILE", "A local database (CROSSTUNE_DB; default: your own)",
                  &o->connection.database},
                 {"--server", "URL", "Open this server's dashboard instead (CROSSTUNE_SERVER)",
                  &o->connection.server},
                 o->connection.ca_file_option(),
                 {"--listen", "HOST:PORT",
                  "Default 127.0.0.1:7879, or a free port if that is taken", &o->listening.listen},
                 {"--no-browser", "", "Only print the URL", &o->no_browser}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
