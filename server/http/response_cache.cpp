#include "server/http/response_cache.hpp"

#include <utility>

namespace crosstune::http {

const std::string* ResponseCache::find(std::string_view request) const {
    const auto found = entries_.find(request);
    return found != entries_.end() && found->second.freshness.holds() &&
                   found->second.admission.holds()
               ? &found->second.response
               : nullptr;
}

bool ResponseCache::is_being_renewed(std::string_view request, const std::function<void()>& retry) {
    if (!entries_.contains(request)) {
        return false;
    }
    const auto [renewal, is_first] = renewals_.try_emplace(std::string(request));
    if (!is_first) {
        renewal->second.push_back(retry);
    }
    return !is_first;
}

bool ResponseCache::has_seen(std::string_view request) {
    const std::size_t hash = Hash()(request);
    return std::exchange(seen_hashes_[hash % seen_hashes_.size()], hash) == hash;
}

void ResponseCache::store(const std::string& request, const std::string& response,
                          store::Freshness freshness, store::Freshness admission) {
    constexpr std::size_t most_bytes = std::size_t{32} << 20;
    if (bytes_ > most_bytes) {
        entries_.clear();
        bytes_ = 0;
    }
    if (const auto old = entries_.extract(request)) {
        bytes_ -= request.size() + old.mapped().response.size();
    }
    if (freshness.latest) {
        entries_.emplace(request, Entry{response, std::move(freshness), std::move(admission)});
        bytes_ += request.size() + response.size();
    }
    if (const auto renewal = renewals_.extract(request)) {
        for (const auto& retry : renewal.mapped()) {
            retry();
        }
    }
}

} // namespace crosstune::http
