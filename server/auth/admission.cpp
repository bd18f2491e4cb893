#include "server/auth/admission.hpp"

#include "system/errors.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <array>

namespace crosstune::auth {
namespace {

/// Nothing if any will do.
std::optional<TokenRole> role_for(routes::Access access) {
    switch (access) {
    case routes::Access::anyone:
    case routes::Access::reader:
    case routes::Access::any_token: return std::nullopt;
    case routes::Access::submitter: return TokenRole::submit;
    case routes::Access::agent: return TokenRole::agent;
    case routes::Access::admin: break;
    }
    return TokenRole::admin;
}

} // namespace

store::Bearer admit(TokenCache& token_cache, routes::Access access, const std::string& token,
                    bool may_read_openly) {
    if (access == routes::Access::anyone || (access == routes::Access::reader && may_read_openly)) {
        return {};
    }
    std::optional<TokenEntry> entry = token.empty() ? std::nullopt : token_cache.find(token);
    if (!entry) {
        throw Unauthorized(fmt::format(
            "{}; set CROSSTUNE_TOKEN to one from `crosstune token create` or the server's "
            "FILE.token, or send it as Authorization: Bearer",
            token.empty() ? "this needs a token" : "the token is not valid, or was revoked"));
    }
    const TokenRole needed = role_for(access).value_or(entry->role);
    if (entry->role != needed && entry->role != TokenRole::admin) {
        throw Forbidden(fmt::format(R"(this needs the role {}, and the token "{}" has the role {})",
                                    to_text(needed), entry->name, to_text(entry->role)));
    }
    return {.name = std::move(entry->name),
            .is_admin = entry->role == TokenRole::admin,
            .token = entry->id,
            .kernels = std::move(entry->kernels)};
}

store::Bearer local_user() {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> texts{};
    ::getpwuid_r(::geteuid(), &entry, texts.data(), texts.size(), &found);
    return {.name = found != nullptr ? found->pw_name : fmt::format("uid {}", ::geteuid()),
            .is_admin = true};
}

} // namespace crosstune::auth
