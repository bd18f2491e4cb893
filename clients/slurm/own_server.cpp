#include "clients/slurm/own_server.hpp"

#include "clients/slurm/detached.hpp"
#include "server/store/database/database_lock.hpp"
#include "system/clock.hpp"
#include "system/errors.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace crosstune::slurm {
namespace {

namespace fs = std::filesystem;

/// Shared by the users. The server ends by taking it alone, so that none can come too late.
constexpr long users_byte = 0;
constexpr long server_byte = 1;
/// Held by whoever is starting the server.
constexpr long starting_byte = 2;
constexpr Seconds shutdown_limit{10};

fs::path lock_path(const fs::path& database) {
    return fs::weakly_canonical(fs::absolute(database)).string() + ".slurm";
}

Descriptor open_lock(const fs::path& database) {
    fs::create_directories(lock_path(database).parent_path());
    return open_file(lock_path(database), O_RDWR | O_CREAT, 0600);
}

std::string own_url(const fs::path& database, const Descriptor& lock) {
    return is_held(lock, server_byte) ? store::served_url(database) : "";
}

std::string port_of(const std::string& url) {
    const std::string address = url.substr(0, url.find('#'));
    return address.substr(address.rfind(':') + 1);
}

} // namespace

ServerUse::ServerUse(fs::path database, std::string listen, const std::stop_token& stop)
    : database_(std::move(database)), listen_(std::move(listen)), lock_(open_lock(database_)) {
    wait_until([this] { return try_hold(lock_, Hold::shared, users_byte); }, stop);
}

ServerUse::~ServerUse() {
    if (is_held(lock_, users_byte)) {
        return;
    }
    try_hold(lock_, Hold::none, users_byte);
    // A newcomer keeps the server from ending, which the limit allows for.
    const auto start = Clock::now();
    while (is_held(lock_, server_byte) && Clock::now() - start < shutdown_limit) {
        sleep_for(Seconds(0.05), {});
    }
}

node::ServerAccess ServerUse::reach(const std::stop_token& stop) {
    const Descriptor starting = open_lock(database_);
    wait_until([&] { return try_hold(starting, Hold::alone, starting_byte); }, stop);
    if (!listen_.empty() && own_url(database_, lock_).empty()) {
        start(stop);
    }
    const std::string url = own_url(database_, lock_);
    if (url.empty()) {
        throw Unavailable("the server on " + database_.string() + " has ended");
    }
    const std::string port = port_of(url);
    if (::ftruncate(lock_.get(), 0) != 0 ||
        ::pwrite(lock_.get(), port.data(), port.size(), 0) < 0) {
        throw_system_error("cannot write " + lock_path(database_).string());
    }
    return {.server = url, .token_file = database_.string() + ".token"};
}

void ServerUse::start(const std::stop_token& stop) {
    const auto serve_at = [&](const std::string& address) {
        start_detached(
            {"serve", "--db", database_, "--tls", "--listen", address, "--until-unused"},
            database_.string() + ".log", [this] { return !own_url(database_, lock_).empty(); },
            stop);
    };
    // Agents that outlived the last server are still calling its port.
    if (const std::string port = read_file(lock_path(database_));
        listen_.ends_with(":0") && !port.empty()) {
        try {
            serve_at(listen_.substr(0, listen_.size() - 1) + port);
            return;
        } catch (const Interrupted&) {
            throw;
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): any other port will do
        }
    }
    serve_at(listen_);
}

std::unique_ptr<ServerUse> use_own_server(const fs::path& database, const std::stop_token& stop) {
    if (!fs::exists(lock_path(database))) {
        return nullptr;
    }
    auto use = std::make_unique<ServerUse>(database, "", stop);
    return is_held(open_lock(database), server_byte) ? std::move(use) : nullptr;
}

UntilUnused::UntilUnused(const fs::path& database, const std::stop_token& stop)
    : lock_(open_lock(database)) {
    try_hold(lock_, Hold::alone, server_byte);
    watcher_ = std::jthread([this, stop](const std::stop_token& done) {
        const std::stop_callback forward(stop, [this] { unused_.request_stop(); });
        while (!done.stop_requested() && !try_hold(lock_, Hold::alone, users_byte)) {
            sleep_for(Seconds(0.25), done);
        }
        unused_.request_stop();
    });
}

} // namespace crosstune::slurm
