#include "server/http/http_hosts.hpp"

#include "system/text.hpp"

#include <netdb.h>
#include <unistd.h>

#include <array>

namespace crosstune::http {
namespace {

std::string machine_name() {
    std::array<char, 256> name{};
    return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

std::string full_name_of(const std::string& name) {
    const addrinfo hints{.ai_flags = AI_CANONNAME};
    addrinfo* found = nullptr;
    if (::getaddrinfo(name.c_str(), nullptr, &hints, &found) != 0) {
        return name;
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
    return found->ai_canonname == nullptr ? name : found->ai_canonname;
}

/// `site` is an Origin header without its scheme. A proxy may take TLS off, so that is not
/// compared.
bool is_same_site(const Address& site, const std::optional<Address>& asked) {
    return asked && site.host == asked->host && site.port == asked->port;
}

} // namespace

std::vector<std::string> names_of_listener(const std::string& host) {
    const std::string machine = machine_name();
    const std::string first = host == "0.0.0.0" || host == "::" ? machine : host;
    std::vector<std::string> names;
    for (const std::string& name :
         std::vector<std::string>{first, machine, machine.substr(0, machine.find('.')),
                                  is_loopback(host) ? machine : full_name_of(machine), "localhost",
                                  "127.0.0.1", "::1"}) {
        if (!name.empty() && !contains(names, lower_case(name))) {
            names.push_back(lower_case(name));
        }
    }
    return names;
}

std::optional<std::string> KnownHosts::refusal(const std::string& host,
                                               const std::string& origin) const {
    // A site can point its own name at this server, but cannot change what an address means. The
    // port is not looked at, since a tunnel has its own.
    const std::optional<Address> asked = parse_address(host);
    if (!host.empty() && !(asked && (is_ip_address(asked->host) || contains(own, asked->host) ||
                                     contains(allowed, asked->host) ||
                                     (certificate && certificate->is_for(asked->host))))) {
        return "Host: the server does not go by the name \"" + host +
               "\"; if it should, start it with --allow-host";
    }
    const std::size_t scheme = origin.find("://");
    const std::optional<Address> site =
        scheme == std::string::npos ? std::nullopt : parse_address(origin.substr(scheme + 3));
    if (!origin.empty() &&
        !(site && (is_same_site(*site, asked) || contains(allowed, site->host)))) {
        return "Origin: pages from \"" + origin +
               "\" may not call this server; if that is its proxy, start it with --allow-host";
    }
    return std::nullopt;
}

} // namespace crosstune::http
