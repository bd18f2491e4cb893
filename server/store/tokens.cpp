#include "server/store/tokens.hpp"

#include "schema/json/wire.hpp"
#include "schema/measurement.hpp"
#include "system/dates.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"

#include <algorithm>

namespace crosstune::store {
namespace {

constexpr std::size_t max_name_bytes = 200;

void check_request(const TokenRequest& request) {
    const std::string& name = request.name;
    if (name.empty() || name.size() > max_name_bytes || name != trim(name) || parse_integer(name) ||
        std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7F; })) {
        throw InputError("name: give one line of up to 200 bytes that is not a number, and says "
                         "who or what will use the token");
    }
    if (!request.role) {
        throw InputError("role: give one of " + join(names_of_values(TokenRole{})));
    }
    if (!request.kernels.empty() && request.role != TokenRole::submit &&
        request.role != TokenRole::agent) {
        throw InputError("kernels: only the roles submit and agent can be limited to kernels");
    }
    for (const std::string& kernel : request.kernels) {
        if (kernel.empty() || contains(kernel, '@')) {
            throw InputError("kernels: \"" + kernel + "\" is not a name with no version");
        }
    }
}

} // namespace

void ensure_admin_token(Connection& db, const std::filesystem::path& file) {
    // A file that this database did not issue may have been planted, so it is replaced.
    if (std::filesystem::exists(file) && db.integer("SELECT in_file FROM tokens WHERE sha256 = ?",
                                                    sha256(trim(read_file(file)))) != 0) {
        return;
    }
    db.run("DELETE FROM tokens WHERE in_file");
    const NewToken made = create_token(db, {.name = "admin", .role = TokenRole::admin}, now_ms());
    db.run("UPDATE tokens SET in_file = 1 WHERE id = ?", made.id);
    write_file(file, made.token + "\n", Durability::on_disk, 0600);
}

NewToken create_token(Connection& db, const TokenRequest& request, std::int64_t now_ms) {
    check_request(request);
    const std::string token = random_hex(64);
    const std::int64_t id = db.integer(
        "INSERT INTO tokens (sha256, name, role, kernels, created_ms) VALUES (?, ?, ?, ?, ?) "
        "RETURNING id",
        sha256(token), request.name, to_text(*request.role), encode(request.kernels), now_ms);
    return {TokenEntry{id, request.name, *request.role, request.kernels, timestamp_text(now_ms)},
            token};
}

TokenEntry revoke_token(Connection& db, std::int64_t id) {
    const std::vector<TokenEntry> tokens = list_tokens(db);
    const auto found = std::ranges::find(tokens, id, &TokenEntry::id);
    if (found == tokens.end()) {
        throw NotFound("there is no token " + std::to_string(id) +
                       "; `crosstune token list` shows them");
    }
    db.run("DELETE FROM tokens WHERE id = ?", id);
    return *found;
}

std::map<std::string, TokenEntry> tokens_by_hash(Connection& db) {
    std::map<std::string, TokenEntry> tokens;
    for (Rows rows = db.query("SELECT sha256, id, name, role, kernels, created_ms FROM tokens");
         rows.next();) {
        tokens[rows.text(0)] = {.id = rows.integer(1),
                                .name = rows.text(2),
                                .role = parse_enum<TokenRole>(rows.text(3)),
                                .kernels = decode<std::vector<std::string>>(rows.text(4)),
                                .created_at = timestamp_text(rows.integer(5))};
    }
    return tokens;
}

std::vector<TokenEntry> list_tokens(Connection& db) {
    std::vector<TokenEntry> tokens;
    for (auto& [hash, token] : tokens_by_hash(db)) {
        tokens.push_back(std::move(token));
    }
    std::ranges::sort(tokens, {}, &TokenEntry::id);
    return tokens;
}

} // namespace crosstune::store
