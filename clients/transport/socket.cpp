#include "clients/transport/socket.hpp"

#include "system/errors.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>

namespace crosstune::transport {
namespace {

[[noreturn]] void unreachable(const ServerUrl& url, const std::string& cause) {
    throw Unavailable(fmt::format("cannot reach the server at {}: {}", url.authority, cause));
}

/// Returns 0 once the socket is ready, or else the number of an error.
int wait_for(const Descriptor& socket, short event, const Patience& patience) {
    const Descriptor stop_event(::eventfd(0, EFD_CLOEXEC));
    if (!stop_event.is_open()) {
        return errno;
    }
    const std::stop_callback on_stop(patience.stop,
                                     [&stop_event] { ::eventfd_write(stop_event.get(), 1); });
    std::array watched{pollfd{socket.get(), event}, pollfd{stop_event.get(), POLLIN}};
    for (;;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(
            patience.until - std::chrono::steady_clock::now());
        const int ready = left.count() <= 0 ? 0
                                            : ::poll(watched.data(), watched.size(),
                                                     static_cast<int>(left.count()));
        if (patience.stop.stop_requested()) {
            throw Interrupted();
        }
        if (ready >= 0) {
            return ready > 0 ? 0 : ETIMEDOUT;
        }
        if (errno != EINTR) {
            return errno;
        }
    }
}

/// Returns 0, or else the number of an error.
int connect_to(const Descriptor& socket, const addrinfo& address, const Patience& patience) {
    if (::connect(socket.get(), address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) {
        return errno;
    }
    int error = wait_for(socket, POLLOUT, patience);
    if (socklen_t size = sizeof error; error == 0) {
        ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    }
    return error;
}

Descriptor open_connection(const ServerUrl& url, const Patience& patience) {
    const addrinfo hints{.ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int fault =
            ::getaddrinfo(url.host.c_str(), std::to_string(url.port).c_str(), &hints, &found)) {
        unreachable(url, ::gai_strerror(fault));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
    int error = 0;
    for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
        Descriptor socket(
            ::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        error = socket.is_open() ? connect_to(socket, *address, patience) : errno;
        if (const int on = 1; error == 0) {
            ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
            return socket;
        }
    }
    unreachable(url, std::generic_category().message(error));
}

/// Makes the handshake fail unless the certificate is for this name or address.
bool expect_host(SSL* session, std::string host) {
    if (is_ip_address(host)) {
        return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1;
    }
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(session, host.c_str()) == 1 &&
           SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                    host.data()) == 1;
}

} // namespace

TlsContext client_tls_context(const ServerUrl& url, const std::string& ca_file) {
    TlsContext context = make_tls_context();
    if (!url.pin.empty()) {
        return context;
    }
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    if (ca_file.empty()) {
        SSL_CTX_set_default_verify_paths(context.get());
    } else if (SSL_CTX_load_verify_file(context.get(), ca_file.c_str()) != 1) {
        throw InputError(
            fmt::format("{}: cannot be read as certificates in PEM ({})", ca_file, tls_fault()));
    }
    return context;
}

Socket::Socket(const ServerUrl& url, const TlsContext& tls, const Patience& patience)
    : url_(url), socket_(open_connection(url, patience)), channel_(socket_.get()) {
    if (tls) {
        shake_hands(tls, patience);
    }
}

void Socket::shake_hands(const TlsContext& tls, const Patience& patience) {
    SSL* session = channel_.start_tls(tls);
    SSL_set_connect_state(session);
    if (!expect_host(session, url_.host)) {
        fail(tls_fault());
    }
    for (Channel::State state{}; (state = channel_.shake_hands().state) != Channel::State::done;) {
        if (const long verdict = SSL_get_verify_result(session);
            url_.pin.empty() && verdict != X509_V_OK) {
            throw Unauthorized(fmt::format(
                "the certificate of {} is not trusted ({}); use the URL that the server announces, "
                "with its #sha256=, or name its authority with --ca-file or CROSSTUNE_CA_FILE",
                url_.authority, X509_verify_cert_error_string(verdict)));
        }
        if (state == Channel::State::ended && channel_.fault().starts_with("TLS")) {
            fail(channel_.fault() + "; was it started with --tls?");
        }
        await(state, patience);
    }
    const X509* certificate = SSL_get0_peer_certificate(session);
    const std::string shown = certificate == nullptr ? "none" : fingerprint_of(certificate);
    if (certificate == nullptr || (!url_.pin.empty() && shown != url_.pin)) {
        throw Unauthorized(fmt::format(
            "the certificate of {} is not the one that the URL pins (it has sha256={}); if the "
            "server has a new one, take the URL from its log or its FILE.lock",
            url_.authority, shown));
    }
}

void Socket::write(std::string_view bytes, const Patience& patience) {
    for (Channel::Step step; (step = channel_.write(bytes)).state != Channel::State::done;) {
        bytes.remove_prefix(step.bytes);
        await(step.state, patience);
    }
}

bool Socket::read(std::string& input, const Patience& patience) {
    std::array<char, 32 << 10> buffer;
    Channel::Step step{Channel::State::wants_input};
    while (step.state != Channel::State::done) {
        if (step.state == Channel::State::ended && channel_.fault().empty()) {
            return false;
        }
        await(step.state, patience);
        step = channel_.read(buffer);
    }
    input.append(buffer.data(), step.bytes);
    return true;
}

void Socket::fail(const std::string& cause) const { unreachable(url_, cause); }

void Socket::await(Channel::State wanted, const Patience& patience) const {
    if (wanted == Channel::State::ended) {
        fail(channel_.fault().empty() ? "it closed the connection" : channel_.fault());
    }
    if (const int error =
            wait_for(socket_, wanted == Channel::State::wants_room ? POLLOUT : POLLIN, patience)) {
        fail(std::generic_category().message(error));
    }
}

} // namespace crosstune::transport
