#pragma once

#include "server/http/http_hosts.hpp"
#include "server/service/http_limits.hpp"
#include "server/service/service.hpp"

namespace crosstune::http {

struct HttpOptions {
    /// Port 0 takes any free one.
    Address listen;
    /// With a certificate among them, the server speaks TLS only.
    KnownHosts hosts;
    service::HttpLimits limits;
};

/// Serves until `stop` is requested. `on_ready` gets the port once connections are accepted.
void serve_http(service::Service& service, const HttpOptions& options, const std::stop_token& stop,
                const std::function<void(int port)>& on_ready);

} // namespace crosstune::http
