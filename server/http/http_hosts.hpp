// Keeps web pages of other sites from using a browser that can reach the server.
#pragma once

#include "server/http/certificate.hpp"
#include "system/network/address.hpp"

namespace crosstune::http {

/// What a server that listens on `host` may be called. The first is the one to announce.
std::vector<std::string> names_of_listener(const std::string& host);

/// The names under which the server takes requests.
struct KnownHosts {
    std::vector<std::string> own;
    /// The operator's. Pages that come from these may call the server, as through a proxy.
    std::vector<std::string> allowed;
    std::optional<Certificate> certificate;

    /// Why a request with these headers is refused, if it is. Empty stands for absent.
    [[nodiscard]] std::optional<std::string> refusal(const std::string& host,
                                                     const std::string& origin) const;
};

} // namespace crosstune::http
