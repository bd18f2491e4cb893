// Bytes over a connected socket, plain or inside TLS, for both ends of the wire.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;
struct x509_st;

namespace crosstune::inline system {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

/// For TLS 1.2 or later, with no certificate and no trust yet.
TlsContext make_tls_context();

/// Why this thread's latest call of OpenSSL failed.
std::string tls_fault();

/// The SHA-256 of the whole certificate, in hexadecimal.
std::string fingerprint_of(const x509_st* certificate);

/// It never waits, and raises no SIGPIPE. While it is idle, it holds no buffer.
class Channel {
public:
    enum class State : std::uint8_t {
        done,
        /// These two: call again once the socket is ready.
        wants_input,
        wants_room,
        /// Closed or broken; `fault` says which.
        ended,
    };
    struct Step {
        State state = State::done;
        std::size_t bytes = 0;
    };

    /// The socket must be non-blocking, and stays the caller's.
    explicit Channel(int socket) : socket_(socket) {}
    Channel(const Channel&) = delete;
    Channel& operator=(const Channel&) = delete;
    ~Channel() = default;

    /// Returns the session, which the caller sets up as a server's or a client's.
    ssl_st* start_tls(const TlsContext& context);
    Step shake_hands();

    /// With a buffer of 16 KiB or more, all that is unread shows as input on the socket.
    Step read(std::span<char> buffer);
    /// Writes as much as there is room for. The next call must go on with the rest.
    Step write(std::string_view bytes);
    /// Tells the peer that nothing more will be written.
    void finish();

    /// Whether the unread input begins a TLS handshake.
    [[nodiscard]] bool is_offered_tls() const;
    [[nodiscard]] bool peer_has_left() const;
    /// Empty if the peer closed the connection.
    [[nodiscard]] const std::string& fault() const { return fault_; }

private:
    Step after_tls(int result);
    Step after_socket(std::ptrdiff_t result, State if_not_ready);

    int socket_;
    std::shared_ptr<ssl_st> tls_;
    std::string fault_;
};

} // namespace crosstune::inline system
