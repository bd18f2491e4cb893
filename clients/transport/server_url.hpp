#pragma once

#include "system/network/address.hpp"

namespace crosstune::transport {

struct ServerUrl {
    bool uses_tls = false;
    std::string host;
    int port = 0;
    /// The host, and the port unless it is the scheme's own.
    std::string authority;
    /// Empty, or a path with no `/` at its end.
    std::string prefix;
    /// The fingerprint of the only certificate to trust, if there is one.
    std::string pin;
};

/// `http[s]://HOST[:PORT][/PREFIX][#sha256=HEX]`. With no scheme it is `http`, and the port is by
/// default the server's usual one. Throws InputError.
ServerUrl parse_server_url(const std::string& text);

} // namespace crosstune::transport
