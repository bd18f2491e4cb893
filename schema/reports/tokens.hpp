// Who may do what on a server, and the record of who did what.
#pragma once

#include "schema/enum_names.hpp"

#include <cstdint>

namespace crosstune::inline schema {

/// Every role may read. `admin` may do all that the others may.
enum class TokenRole : std::uint8_t { read, submit, agent, admin };
inline std::vector<std::string> names_of_values(TokenRole /*tag*/) {
    return {"read", "submit", "agent", "admin"};
}

struct TokenRequest {
    std::string name;
    std::optional<TokenRole> role;
    /// The only kernels that it may submit or run; none means all.
    std::vector<std::string> kernels;
};

struct TokenEntry {
    std::int64_t id = 0;
    std::string name;
    TokenRole role = TokenRole::read;
    std::vector<std::string> kernels;
    std::string created_at;
};

/// The one time that the token itself is shown.
struct NewToken : TokenEntry {
    std::string token;
};

struct TokensReport {
    std::vector<TokenEntry> tokens;
};

struct AuditEntry {
    std::int64_t id = 0;
    std::string at;
    std::string who;
    /// The id of the token that was used, if one was.
    std::optional<std::int64_t> token;
    std::string action;
};

struct AuditReport {
    /// Newest first.
    std::vector<AuditEntry> entries;
};

} // namespace crosstune::inline schema
