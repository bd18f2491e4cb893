#include "system/network/channel.hpp"

#include "system/errors.hpp"
#include "system/hash.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <system_error>

namespace crosstune::inline system {
namespace {

constexpr std::size_t most_at_once = 1 << 30;

bool is_not_ready(int error) { return error == EAGAIN || error == EINTR; }

/// Does what OpenSSL's own socket does, but for raising SIGPIPE.
const BIO_METHOD* quiet_writer() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "socket");
        BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
            const int socket = *static_cast<const int*>(BIO_get_data(bio));
            const ssize_t sent = ::send(socket, bytes, size, MSG_NOSIGNAL);
            BIO_clear_retry_flags(bio);
            if (sent < 0 && is_not_ready(errno)) {
                BIO_set_retry_write(bio);
            }
            return static_cast<int>(sent);
        });
        BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) -> long {
            return command == BIO_CTRL_FLUSH ? 1 : 0;
        });
        return made;
    }();
    return method;
}

/// OpenSSL explains a failure rightly only if no older one is on record.
void forget_faults() {
    ERR_clear_error();
    errno = 0;
}

} // namespace

TlsContext make_tls_context() {
    TlsContext context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
    if (!context) {
        throw Error("cannot set up TLS: " + tls_fault());
    }
    SSL_CTX* settings = context.get();
    // The system's policy may ask for more.
    if (SSL_CTX_get_min_proto_version(settings) < TLS1_2_VERSION) {
        SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
    }
    SSL_CTX_set_mode(settings, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE |
                                   SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    // Connections are kept, and sessions never resumed, so each one checks the certificate.
    SSL_CTX_set_options(settings, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(settings, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(settings, 0);
    return context;
}

std::string tls_fault() {
    const unsigned long first = ERR_get_error();
    ERR_clear_error();
    if (ERR_GET_LIB(first) == ERR_LIB_SYS) {
        return std::generic_category().message(ERR_GET_REASON(first));
    }
    const char* reason = ERR_reason_error_string(first);
    return reason == nullptr ? "no reason is given" : reason;
}

std::string fingerprint_of(const X509* certificate) {
    std::string bytes(std::max(i2d_X509(certificate, nullptr), 0), '\0');
    auto* end = reinterpret_cast<unsigned char*>(bytes.data());
    i2d_X509(certificate, &end);
    return sha256(bytes);
}

SSL* Channel::start_tls(const TlsContext& context) {
    tls_.reset(SSL_new(context.get()), SSL_free);
    BIO* writer = tls_ && SSL_set_rfd(tls_.get(), socket_) == 1 ? BIO_new(quiet_writer()) : nullptr;
    if (writer == nullptr) {
        throw Unavailable("cannot start TLS: " + tls_fault());
    }
    BIO_set_data(writer, &socket_);
    BIO_set_init(writer, 1);
    SSL_set0_wbio(tls_.get(), writer);
    return tls_.get();
}

Channel::Step Channel::shake_hands() {
    forget_faults();
    return {after_tls(SSL_do_handshake(tls_.get())).state};
}

Channel::Step Channel::read(std::span<char> buffer) {
    if (!tls_) {
        return after_socket(::recv(socket_, buffer.data(), buffer.size(), 0), State::wants_input);
    }
    forget_faults();
    return after_tls(SSL_read(tls_.get(), buffer.data(), static_cast<int>(buffer.size())));
}

Channel::Step Channel::write(std::string_view bytes) {
    Step all;
    while (all.state == State::done && all.bytes < bytes.size()) {
        const std::string_view rest = bytes.substr(all.bytes, most_at_once);
        Step step;
        if (tls_) {
            forget_faults();
            step = after_tls(SSL_write(tls_.get(), rest.data(), static_cast<int>(rest.size())));
        } else {
            step = after_socket(::send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL),
                                State::wants_room);
        }
        all = {step.state, all.bytes + step.bytes};
    }
    return all;
}

void Channel::finish() {
    if (tls_ && fault_.empty()) {
        SSL_shutdown(tls_.get());
    }
    ::shutdown(socket_, SHUT_WR);
}

bool Channel::is_offered_tls() const {
    char first = 0;
    return ::recv(socket_, &first, 1, MSG_PEEK) == 1 && first == SSL3_RT_HANDSHAKE;
}

bool Channel::peer_has_left() const {
    pollfd watched{.fd = socket_, .events = POLLRDHUP};
    return ::poll(&watched, 1, 0) > 0;
}

Channel::Step Channel::after_tls(int result) {
    const int system_error = errno;
    switch (SSL_get_error(tls_.get(), result)) {
    case SSL_ERROR_NONE: return {State::done, static_cast<std::size_t>(result)};
    case SSL_ERROR_WANT_READ: return {State::wants_input};
    case SSL_ERROR_WANT_WRITE: return {State::wants_room};
    case SSL_ERROR_ZERO_RETURN: break;
    case SSL_ERROR_SYSCALL:
        fault_ = system_error == 0 ? "" : std::generic_category().message(system_error);
        break;
    default: fault_ = "TLS: " + tls_fault();
    }
    return {State::ended};
}

Channel::Step Channel::after_socket(std::ptrdiff_t result, State if_not_ready) {
    if (result > 0) {
        return {State::done, static_cast<std::size_t>(result)};
    }
    if (result < 0 && is_not_ready(errno)) {
        return {if_not_ready};
    }
    fault_ = result == 0 ? "" : std::generic_category().message(errno);
    return {State::ended};
}

} // namespace crosstune::inline system
