#pragma once

#include "server/service.hpp"

namespace crosstune {

/// Serves until `stop` is requested. `listen` is HOST:PORT, where port 0 takes any free one.
/// `on_ready` gets the URL once connections are accepted.
void serve_http(Service& service, const std::string& listen, const std::stop_token& stop,
                const std::function<void(const std::string& url, bool loopback_only)>& on_ready);

} // namespace crosstune
