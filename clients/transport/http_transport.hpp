#pragma once

#include "schema/protocol/transport.hpp"

#include <memory>

namespace crosstune::transport {

struct HttpClientOptions {
    /// As `parse_server_url` reads it.
    std::string url;
    std::string token;
    /// Trusted in place of the system's certificates.
    std::string ca_file;
    /// Allows `http://` off loopback.
    bool plain_http = false;
    /// Leaves a connection open for the next request, which saves both ends a handshake.
    bool keeps_connections = true;
};

/// Throws InputError. Its `send` throws Unauthorized, with nothing sent, if the server's
/// certificate is not trusted.
std::unique_ptr<Transport> make_http_transport(const HttpClientOptions& options);

} // namespace crosstune::transport
