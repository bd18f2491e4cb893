#pragma once

#include "schema/reports/tokens.hpp"
#include "server/store/database/database.hpp"
#include "server/store/revisions.hpp"

namespace crosstune::auth {

/// The valid tokens in memory, so that checking one costs a hash and no query. For any thread.
class TokenCache {
public:
    /// Unless this process makes every write, the tokens are read again each time.
    TokenCache(store::Database& database, bool is_only_writer)
        : database_(database), is_only_writer_(is_only_writer) {}

    std::optional<TokenEntry> find(std::string_view token);

    /// Call it once a change to the tokens is committed.
    void forget();
    /// Holds until `forget` is next called.
    [[nodiscard]] store::Freshness freshness() const { return {changes_, changes_->load()}; }

private:
    store::Database& database_;
    bool is_only_writer_;
    std::mutex mutex_;
    std::optional<std::map<std::string, TokenEntry>> by_hash_;
    std::shared_ptr<std::atomic<std::int64_t>> changes_ =
        std::make_shared<std::atomic<std::int64_t>>(0);
};

} // namespace crosstune::auth
