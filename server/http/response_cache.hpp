#pragma once

#include "server/store/revisions.hpp"

#include <array>
#include <functional>
#include <unordered_map>
#include <vector>

namespace crosstune::http {

/// Whole HTTP responses, by the very bytes of the requests that got them. A request that comes
/// again is answered with no parsing, no query and no other thread. For one thread.
class ResponseCache {
public:
    /// Null if there is none, or the kernel's results or the tokens have changed since.
    [[nodiscard]] const std::string* find(std::string_view request) const;
    /// When a cached response goes stale, all who use it ask at once. The first gets false and
    /// makes the new one; the others get true, and `retry` is called when `store` is.
    bool is_being_renewed(std::string_view request, const std::function<void()>& retry);
    /// Whether the same request was given lately.
    bool has_seen(std::string_view request);

    /// Call it with every response. It is cached if it has a `freshness`; see Service::Answer.
    void store(const std::string& request, const std::string& response, store::Freshness freshness,
               store::Freshness admission);

private:
    struct Entry {
        std::string response;
        store::Freshness freshness;
        store::Freshness admission;
    };
    struct Hash {
        using is_transparent = void;
        std::size_t operator()(std::string_view text) const {
            return std::hash<std::string_view>{}(text);
        }
    };

    std::unordered_map<std::string, Entry, Hash, std::equal_to<>> entries_;
    std::map<std::string, std::vector<std::function<void()>>> renewals_;
    std::size_t bytes_ = 0;
    std::array<std::size_t, 1024> seen_hashes_{};
};

} // namespace crosstune::http
