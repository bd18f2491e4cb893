#include "clients/cli/options/connection.hpp"
#include "clients/cli/output/document.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/tokens.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

struct TokenOptions {
    std::string action;
    std::string name;
    std::string role;
    std::vector<std::string> kernels;
    ConnectionOptions connection;
};

std::string description_of(const TokenEntry& token) {
    return fmt::format(R"(token {}, "{}", with the role {}{})", token.id, token.name,
                       to_text(token.role),
                       token.kernels.empty() ? "" : " for " + join(token.kernels));
}

void create(const TokenOptions& options, const std::stop_token& stop) {
    if (options.name.empty() || options.role.empty()) {
        throw InputError("give a name and a role: crosstune token create NAME --role " +
                         join(names_of_values(TokenRole{}), "|"));
    }
    const TokenRequest request{options.name, parse_enum<TokenRole>(options.role), options.kernels};
    const auto made = decode<NewToken>(
        options.connection.connect(true)->call({"POST", "/v1/tokens", encode(request)}, stop));
    print(options.connection.json ? encode(made, 2) : made.token);
    note("made " + description_of(made) + "; keep it now, since only its hash is stored");
}

void list(const TokenOptions& options, const std::stop_token& stop) {
    const auto report = fetch<TokensReport>(*options.connection.connect(), "/v1/tokens", {}, stop);
    std::vector<TableRow> rows{{"id", "name", "role", "kernels", "created"}};
    for (const TokenEntry& token : report.tokens) {
        rows.push_back({std::to_string(token.id), token.name, to_text(token.role),
                        token.kernels.empty() ? "all" : join(token.kernels), token.created_at});
    }
    options.connection.json ? print(encode(report, 2)) : print(table_document(rows));
}

std::string id_of(Transport& server, const std::string& name, const std::stop_token& stop) {
    if (const auto id = parse_integer(name)) {
        return std::to_string(*id);
    }
    std::vector<std::string> ids;
    for (const TokenEntry& token : fetch<TokensReport>(server, "/v1/tokens", {}, stop).tokens) {
        if (token.name == name) {
            ids.push_back(std::to_string(token.id));
        }
    }
    if (ids.empty()) {
        throw NotFound("no token has the name \"" + name + "\"; `crosstune token list` shows them");
    }
    if (ids.size() > 1) {
        throw InputError(
            fmt::format(R"(the tokens {} have the name "{}"; give one id)", join(ids), name));
    }
    return ids.front();
}

void revoke(const TokenOptions& options, const std::stop_token& stop) {
    if (options.name.empty()) {
        throw InputError("give the token's id or name, from `crosstune token list`");
    }
    const auto server = options.connection.connect(true);
    const auto revoked = decode<TokenEntry>(
        server->call({"DELETE", "/v1/tokens/" + id_of(*server, options.name, stop)}, stop));
    print(options.connection.json ? encode(revoked, 2) : "revoked " + description_of(revoked));
}

ExitCode run(const TokenOptions& options, const std::stop_token& stop) {
    if (options.action == "create") {
        create(options, stop);
    } else if (options.action != "list" && options.action != "revoke") {
        throw InputError(
            fmt::format(R"(unknown action "{}" ({}))", options.action,
                        suggest(options.action, {"create", "list", "revoke"}, "actions")));
    } else if (!options.role.empty() || !options.kernels.empty()) {
        throw InputError("--role and --kernel are for `token create`");
    } else if (options.action == "revoke") {
        revoke(options, stop);
    } else if (!options.name.empty()) {
        throw InputError("`token list` takes no name");
    } else {
        list(options, stop);
    }
    return ExitCode::done;
}

} // namespace

Subcommand token_command() {
    const auto o = std::make_shared<TokenOptions>();
    return {Topic::service, "token", "Create, list and revoke a server's tokens",
            o->connection.after(
                {{"ACTION", "create|list|revoke", "What to do", &o->action, true},
                 {"NAME", "", "Who or what uses the token; to revoke, its name or id", &o->name},
                 {"--role", "read|submit|agent|admin", "What a new token may do", &o->role},
                 {"--kernel", "NAME", "Let it submit or run only this kernel; repeatable",
                  &o->kernels}}),
            [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
