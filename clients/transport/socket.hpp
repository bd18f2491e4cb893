// A client's connection: made, checked and used within deadlines.
#pragma once

#include "clients/transport/server_url.hpp"
#include "system/file.hpp"
#include "system/network/channel.hpp"

#include <chrono>
#include <stop_token>

namespace crosstune::transport {

/// Trusts the certificates in `ca_file`, or else the system's. A pin takes the place of both.
/// Throws InputError.
TlsContext client_tls_context(const ServerUrl& url, const std::string& ca_file);

/// How long the caller waits.
struct Patience {
    Patience(std::chrono::seconds limit, std::stop_token given)
        : until(std::chrono::steady_clock::now() + limit), stop(std::move(given)) {}

    std::chrono::steady_clock::time_point until;
    std::stop_token stop;
};

/// Everything here throws Unavailable and Interrupted.
class Socket {
public:
    /// With a `tls`, throws Unauthorized unless the server proves to be the URL's.
    Socket(const ServerUrl& url, const TlsContext& tls, const Patience& patience);

    void write(std::string_view bytes, const Patience& patience);
    /// Appends to `input`. Returns false if the server has closed the connection.
    bool read(std::string& input, const Patience& patience);

    [[nodiscard]] bool is_open() const { return !channel_.peer_has_left(); }
    [[noreturn]] void fail(const std::string& cause) const;

private:
    void shake_hands(const TlsContext& tls, const Patience& patience);
    void await(Channel::State wanted, const Patience& patience) const;

    const ServerUrl& url_;
    Descriptor socket_;
    Channel channel_;
};

} // namespace crosstune::transport
