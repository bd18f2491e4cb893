#include "clients/cli/options/listening.hpp"

#include "clients/node/locations.hpp"
#include "clients/node/server_access.hpp"
#include "server/http/http_server.hpp"
#include "system/errors.hpp"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

std::chrono::milliseconds timeout_of(const char* flag, double seconds) {
    if (seconds >= 0.1 && seconds <= 86400) {
        return std::chrono::milliseconds(static_cast<std::int64_t>(seconds * 1000));
    }
    throw InputError(std::string(flag) + ": give 0.1 to 86400 seconds");
}

/// All but the names and the certificate of the server itself.
http::HttpOptions http_options_of(const ListenOptions& given) {
    const std::optional<Address> address = parse_address(given.listen);
    if (!address || !address->port) {
        throw InputError("--listen: \"" + given.listen +
                         "\" is not HOST:PORT, such as 127.0.0.1:7878");
    }
    if (given.max_connections < 1 || given.max_connections > 1'000'000) {
        throw InputError("--max-connections: give 1 to 1000000");
    }
    http::HttpOptions options{
        .listen = *address,
        .limits = service::HttpLimits{
            .connections = given.max_connections,
            .header_time = timeout_of("--header-timeout", given.header_timeout_s),
            .idle_time = timeout_of("--idle-timeout", given.idle_timeout_s)}};
    for (const std::string& name : given.allowed_hosts) {
        const std::optional<Address> allowed = parse_address(name);
        if (!allowed || allowed->port) {
            throw InputError("--allow-host: \"" + name +
                             "\" is not a host's name alone, such as tune.example.org");
        }
        options.hosts.allowed.push_back(allowed->host);
    }
    return options;
}

/// Raises the limit on open files, and returns how many of the connections there is room for.
std::int64_t make_room_for(std::int64_t connections) {
    // Beside those that are turned away, each thread has the database's files open.
    constexpr std::int64_t others = service::max_surplus + 128;
    rlimit files{};
    ::getrlimit(RLIMIT_NOFILE, &files);
    const auto wanted = static_cast<rlim_t>(connections + others);
    const rlimit raised{std::clamp(wanted, files.rlim_cur, files.rlim_max), files.rlim_max};
    const rlim_t allowed =
        ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : files.rlim_cur;
    if (allowed >= wanted) {
        return connections;
    }
    const std::int64_t room =
        std::max<std::int64_t>(static_cast<std::int64_t>(allowed) - others, 16);
    spdlog::info("the limit on open files (ulimit -Hn) leaves room for {} connections", room);
    return room;
}

} // namespace

ListenOptions::ListenOptions(std::string usual)
    : listen(std::move(usual)), max_connections(service::HttpLimits{}.connections),
      header_timeout_s(std::chrono::duration<double>(service::HttpLimits{}.header_time).count()),
      idle_timeout_s(std::chrono::duration<double>(service::HttpLimits{}.idle_time).count()) {}

std::vector<Option> ListenOptions::after(std::vector<Option> own) {
    own.insert(
        own.end(),
        {{"--tls", "", "Use TLS, with FILE.crt and FILE.key, which are made if absent", &tls},
         {"--tls-cert", "FILE", "Use TLS, with this certificate and its chain (PEM)", &tls_cert},
         {"--tls-key", "FILE", "The key of --tls-cert (PEM)", &tls_key},
         {"--plain-http", "", "Allow HTTP without TLS off loopback (CROSSTUNE_PLAIN_HTTP=1)",
          &plain_http},
         {"--allow-host", "NAME", "Another name of this server, or of its proxy; repeatable",
          &allowed_hosts},
         {"--max-connections", "N", fmt::format("Default {}", max_connections), &max_connections},
         {"--header-timeout", "SECONDS",
          fmt::format("For a request's headers to arrive (default: {})", header_timeout_s),
          &header_timeout_s},
         {"--idle-timeout", "SECONDS",
          fmt::format("For a connection on which nothing moves (default: {})", idle_timeout_s),
          &idle_timeout_s}});
    return own;
}

void ListenOptions::check() const {
    const Address address = http_options_of(*this).listen;
    if (tls_cert.empty() != tls_key.empty()) {
        throw InputError("give --tls-cert and --tls-key together");
    }
    if (!tls && tls_cert.empty() && !is_loopback(address.host) &&
        !node::allows_plain_http(plain_http)) {
        throw InputError("--listen: other machines can reach " + listen +
                         ", and tokens would cross the network unencrypted; add --tls, or "
                         "--plain-http if you trust everyone on it");
    }
}

void ListenOptions::serve(service::Service& service, const std::filesystem::path& database,
                          const std::stop_token& stop,
                          const std::function<void(const std::string& url)>& on_ready) const {
    http::HttpOptions options = http_options_of(*this);
    options.limits.connections = make_room_for(options.limits.connections);
    http::KnownHosts& hosts = options.hosts;
    hosts.own = http::names_of_listener(options.listen.host);
    // A certificate that an authority signed is renewed, which a pin would not survive.
    std::string pin;
    if (!tls_cert.empty()) {
        hosts.certificate.emplace(http::CertificateFiles{tls_cert, tls_key});
    } else if (tls) {
        const http::CertificateFiles files{database.string() + ".crt", database.string() + ".key"};
        std::vector<std::string> names = hosts.own;
        names.insert(names.end(), hosts.allowed.begin(), hosts.allowed.end());
        http::ensure_certificate(files, names);
        pin = "#sha256=" + hosts.certificate.emplace(files).fingerprint();
    }
    http::serve_http(service, options, stop, [&](int port) {
        on_ready((hosts.certificate ? "https://" : "http://") +
                 address_text(hosts.own.front(), port) + pin);
        if (!hosts.certificate && !is_loopback(options.listen.host)) {
            spdlog::warn("this is plain HTTP: whoever can read the network can take tokens, and "
                         "with them run code on every agent");
        }
    });
}

} // namespace crosstune::cli
