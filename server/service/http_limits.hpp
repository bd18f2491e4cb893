// What one caller may cost the server. docs/security.md lists them for users.
#pragma once

#include "schema/bundle.hpp"

#include <chrono>

namespace crosstune::service {

/// A client's query lists the variants that it has compiled in.
inline constexpr std::size_t max_header_bytes = 64 << 10;

inline constexpr std::size_t max_read_body_bytes = 1 << 20;
/// Room for the largest bundle in base64.
inline constexpr std::size_t max_submission_bytes = max_bundle_bytes / 2 * 3;
inline constexpr std::size_t max_agent_body_bytes = 64 << 20;
inline constexpr std::size_t max_other_body_bytes = 8 << 20;

/// For a whole body, or a whole response, however steadily it moves.
inline constexpr std::chrono::seconds transfer_limit{600};

/// How many connections beyond the limit are told so at once. Further ones are only closed.
inline constexpr std::int64_t max_surplus = 128;

/// Those that the operator or a test can set.
struct HttpLimits {
    /// An agent keeps two.
    std::int64_t connections = 25'000;
    /// For a TLS handshake, and from a request's first byte to the end of its headers.
    std::chrono::milliseconds header_time = std::chrono::seconds(10);
    /// With no byte moving: between requests, and within a body or a response.
    std::chrono::milliseconds idle_time = std::chrono::seconds(60);
};

} // namespace crosstune::service
