#include "server/store/tokens.hpp"
#include "server/routes/route.hpp"
#include "server/scheduler/agents.hpp"
#include "server/scheduler/permissions/ownership.hpp"
#include "server/store/audit.hpp"

#include <fmt/core.h>

namespace crosstune::routes {
namespace {

void record(store::Connection& db, const Call& call, const char* verb, const TokenEntry& token) {
    call.record(db, fmt::format(R"({} the {} token {}, "{}")", verb, to_text(token.role), token.id,
                                token.name));
}

Response create(Call& call) {
    const auto request = decode<TokenRequest>(call.body);
    const NewToken made = call.write([&](store::Connection& db) {
        NewToken token = store::create_token(db, request, call.moment.now_ms);
        record(db, call, "created", token);
        return token;
    });
    call.tokens_changed = true;
    return {.status = 201, .body = encode(made)};
}

Response token_list(Call& call) {
    return {.body = encode(TokensReport{call.read(store::list_tokens)})};
}

Response revoke(Call& call) {
    const auto id = parse_integer(call.id);
    if (!id) {
        throw NotFound("there is no token \"" + call.id + "\"; a token's id is a number");
    }
    const TokenEntry revoked = call.write([&](store::Connection& db) {
        TokenEntry token = store::revoke_token(db, *id);
        record(db, call, "revoked", token);
        for (const std::string& agent : scheduler::agents_of_token(db, *id)) {
            scheduler::remove_agent(db, agent);
        }
        return token;
    });
    call.tokens_changed = true;
    call.jobs_changed = true;
    return {.body = encode(revoked)};
}

Response audit(Call& call) {
    const std::int64_t before = call.integer("before", 1, INT64_MAX).value_or(INT64_MAX);
    const std::int64_t limit = call.integer("limit", 1, 10'000).value_or(50);
    return call.read_json(store::read_audit, call.optional("who"), before, limit);
}

} // namespace

std::vector<Route> token_routes() {
    return {{"POST", "/v1/tokens", Access::admin, create},
            {"GET", "/v1/tokens", Access::admin, token_list},
            {"DELETE", "/v1/tokens/{id}", Access::admin, revoke},
            {"GET", "/v1/audit", Access::admin, audit}};
}

} // namespace crosstune::routes
