#include "clients/cli/connection.hpp"
#include "clients/cli/locations.hpp"
#include "clients/cli/terminal.hpp"
#include "clients/dashboard/files.hpp"
#include "server/http_server.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace crosstune::cli {
namespace {

constexpr const char* usual_address = "127.0.0.1:7879";

struct DashboardOptions {
    ConnectionOptions connection;
    std::string listen;
    bool no_browser = false;
};

/// Not a `Process`, which would take the user's browser with it when this command ends.
void open_browser(std::string url) {
    std::string program = environment("BROWSER");
    if (program.empty() && (environment("DISPLAY") + environment("WAYLAND_DISPLAY")).empty()) {
        return;
    }
    program = program.empty() ? "xdg-open" : program;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    }
    // Or the browser would keep the listening socket, and with it the port.
    for (int descriptor = STDERR_FILENO + 1; descriptor < 256; ++descriptor) {
        posix_spawn_file_actions_addclose(&files, descriptor);
    }
    const std::array<char*, 3> arguments{program.data(), url.data(), nullptr};
    if (posix_spawnp(nullptr, program.c_str(), &files, &attributes, arguments.data(), environ) !=
        0) {
        note(fmt::format("cannot run {}; open the URL yourself", program));
    }
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
}

void present(const DashboardOptions& options, const std::string& url) {
    print(url);
    if (!options.no_browser) {
        open_browser(url);
    }
}

/// A reader takes a file that is absent for empty, for good, and would never show the first sweep.
void create_if_absent(const std::filesystem::path& file) {
    if (!std::filesystem::exists(file)) {
        const Service creator({.database = file, .mode = ServiceOptions::Mode::embedded});
    }
}

void serve_locally(const DashboardOptions& options, const std::stop_token& stop) {
    const std::filesystem::path file = database_file(options.connection.database);
    create_if_absent(file);
    Service service({.database = file, .dashboard = dashboard_files()});
    bool listening = false;
    const auto on_ready = [&](const std::string& url, bool loopback_only) {
        listening = true;
        note(fmt::format("showing {} until Ctrl-C", file.string()));
        if (dashboard_files().empty()) {
            note("this build has no dashboard; the page says how to get it");
        }
        if (!loopback_only) {
            note("other machines need the token of a `crosstune serve` on this database");
        } else if (!environment("SSH_CONNECTION").empty()) {
            note(
                fmt::format("to reach it from your own machine: ssh -L {0}:127.0.0.1:{0} THIS_HOST",
                            url.substr(url.rfind(':') + 1)));
        }
        present(options, url + "/");
    };
    try {
        serve_http(service, options.listen.empty() ? usual_address : options.listen, stop,
                   on_ready);
    } catch (const Error&) {
        if (listening || !options.listen.empty()) {
            throw;
        }
        // On a login node, someone else is likely to have the usual port.
        serve_http(service, "127.0.0.1:0", stop, on_ready);
    }
}

ExitCode run(const DashboardOptions& options, const std::stop_token& stop) {
    const std::string server = options.connection.url();
    if (server.empty()) {
        serve_locally(options, stop);
        return ExitCode::done;
    }
    options.connection.connect()->call({"GET", "/healthz"}, stop);
    // With no scheme and no port, the client takes the server's usual port, and a browser would
    // not.
    std::string url = server;
    if (!url.starts_with("http://")) {
        const std::size_t slash = std::min(url.find('/'), url.size());
        const std::string host = url.substr(0, slash);
        url = "http://" +
              url.insert(slash, host.ends_with(']') || !contains(host, ':') ? ":7878" : "");
    }
    present(options, url.ends_with('/') ? url : url + "/");
    return ExitCode::done;
}

} // namespace

Subcommand dashboard_command() {
    const auto o = std::make_shared<DashboardOptions>();
    return {Topic::service,
            "dashboard",
            "Show a database in the browser",
            {{"--db", "FILE", "A local database (CROSSTUNE_DB; default: your own)",
              &o->connection.database},
             {"--server", "URL", "Open this server's dashboard instead (CROSSTUNE_SERVER)",
              &o->connection.server},
             {"--listen", "HOST:PORT", "Default 127.0.0.1:7879, or a free port if that is taken",
              &o->listen},
             {"--no-browser", "", "Only print the URL", &o->no_browser}},
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
