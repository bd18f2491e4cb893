#include "system/network/address.hpp"

#include "system/text.hpp"

#include <arpa/inet.h>

namespace crosstune::inline system {
namespace {

bool is_made_of(std::string_view text, std::string_view characters) {
    return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

/// An IPv4 address is mapped to IPv6.
std::optional<in6_addr> ip_address_of(const std::string& host) {
    in6_addr address{};
    const std::string text = contains(host, ':') ? host : "::ffff:" + host;
    if (::inet_pton(AF_INET6, text.c_str(), &address) != 1 ||
        (!contains(host, ':') && !contains(host, '.'))) {
        return std::nullopt;
    }
    return address;
}

} // namespace

std::optional<Address> parse_address(std::string_view text) {
    const std::size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
    Address address{.host = lower_case(text.substr(0, colon))};
    if (colon != std::string_view::npos) {
        const std::string_view digits = text.substr(colon + 1);
        if (!is_made_of(digits, "0123456789") || parse_integer(digits).value_or(65536) > 65535) {
            return std::nullopt;
        }
        address.port = static_cast<int>(*parse_integer(digits));
    }
    if (address.host.starts_with('[') && address.host.ends_with(']')) {
        address.host = address.host.substr(1, address.host.size() - 2);
        return is_ip_address(address.host) ? std::optional(address) : std::nullopt;
    }
    return is_made_of(address.host, "abcdefghijklmnopqrstuvwxyz0123456789.-_")
               ? std::optional(address)
               : std::nullopt;
}

std::string address_text(const std::string& host, int port) {
    return (contains(host, ':') ? "[" + host + "]:" : host + ":") + std::to_string(port);
}

bool is_ip_address(const std::string& host) { return ip_address_of(host).has_value(); }

bool is_loopback(const std::string& host) {
    const std::optional<in6_addr> address = ip_address_of(host);
    if (!address) {
        return host == "localhost";
    }
    return IN6_IS_ADDR_LOOPBACK(&*address) ||
           (IN6_IS_ADDR_V4MAPPED(&*address) && address->s6_addr[12] == 127);
}

} // namespace crosstune::inline system
