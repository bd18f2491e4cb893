#pragma once

#include "schema/protocol/transport.hpp"

#include <memory>

namespace crosstune::node {

/// A server's URL, and how to trust it and be trusted. The environment fills in what is empty.
struct ServerAccess {
    std::string server;
    std::string token_file;
    std::string ca_file;
    bool plain_http = false;
};

/// Throws InputError.
std::unique_ptr<Transport> connect_to(const ServerAccess& access);

/// The flag, or CROSSTUNE_PLAIN_HTTP=1.
bool allows_plain_http(bool flag);

} // namespace crosstune::node
