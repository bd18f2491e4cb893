#include "clients/transport/server_url.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"

#include <algorithm>

namespace crosstune::transport {
namespace {

/// Browsers and `openssl x509 -fingerprint` put colons between the bytes.
std::string pin_of(std::string_view fragment, bool uses_tls) {
    constexpr std::string_view start = "#sha256=";
    std::string pin = fragment.starts_with(start) ? lower_case(fragment.substr(start.size())) : "";
    std::erase(pin, ':');
    if (pin.size() != 64 || pin.find_first_not_of("0123456789abcdef") != std::string::npos) {
        throw InputError("--server: after # must come sha256= and 64 hexadecimal digits");
    }
    if (!uses_tls) {
        throw InputError("--server: a URL with a pin must begin with https://");
    }
    return pin;
}

} // namespace

ServerUrl parse_server_url(const std::string& text) {
    const std::size_t mark = std::min(text.find('#'), text.size());
    std::string rest = text.substr(0, mark);
    const std::size_t separator = rest.find("://");
    const bool has_scheme = separator != std::string::npos;
    const std::string scheme = has_scheme ? lower_case(rest.substr(0, separator)) : "http";
    rest.erase(0, has_scheme ? separator + 3 : 0);
    const std::size_t slash = std::min(rest.find('/'), rest.size());
    const std::optional<Address> address = parse_address(rest.substr(0, slash));
    if ((scheme != "http" && scheme != "https") || !address || address->port == 0 ||
        std::ranges::any_of(rest, [](unsigned char c) { return c <= ' ' || c == '?'; })) {
        throw InputError("--server: \"" + text + "\" is not a URL such as http://127.0.0.1:7878");
    }
    ServerUrl url{
        .uses_tls = scheme == "https", .host = address->host, .prefix = rest.substr(slash)};
    const int own_port = url.uses_tls ? 443 : 80;
    url.port = address->port.value_or(has_scheme ? own_port : 7878);
    url.authority = address_text(url.host, url.port);
    if (url.port == own_port) {
        url.authority.erase(url.authority.rfind(':'));
    }
    while (url.prefix.ends_with('/')) {
        url.prefix.pop_back();
    }
    url.pin = mark == text.size() ? "" : pin_of(text.substr(mark), url.uses_tls);
    return url;
}

} // namespace crosstune::transport
