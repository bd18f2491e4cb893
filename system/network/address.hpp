// Hosts and ports as URLs, headers and options spell them. Nothing here asks a name server.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosstune::inline system {

struct Address {
    /// In lower case, and without the brackets of an IPv6 address.
    std::string host;
    std::optional<int> port;
};

/// Nothing unless the text is `HOST` or `HOST:PORT`.
std::optional<Address> parse_address(std::string_view text);

/// `HOST:PORT`, as a URL has it.
std::string address_text(const std::string& host, int port);

bool is_ip_address(const std::string& host);

/// `localhost`, or an address that never leaves the machine.
bool is_loopback(const std::string& host);

} // namespace crosstune::inline system
