#include "server/auth/token_cache.hpp"

#include "server/store/tokens.hpp"
#include "system/hash.hpp"

namespace crosstune::auth {

std::optional<TokenEntry> TokenCache::find(std::string_view token) {
    // The time that the search takes tells of hashes only, which lead to no token.
    const std::string hash = sha256(token);
    const std::scoped_lock lock(mutex_);
    if (!by_hash_ || !is_only_writer_) {
        database_.read([this](store::Connection& db) { by_hash_ = store::tokens_by_hash(db); });
    }
    const auto found = by_hash_->find(hash);
    return found == by_hash_->end() ? std::nullopt : std::optional(found->second);
}

void TokenCache::forget() {
    const std::scoped_lock lock(mutex_);
    by_hash_.reset();
    ++*changes_;
}

} // namespace crosstune::auth
