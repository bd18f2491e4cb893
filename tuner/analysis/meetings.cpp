#include "tuner/analysis/meetings.hpp"

#include "schema/json/wire.hpp"
#include "system/text.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <algorithm>
#include <set>

namespace crosstune::analysis {
namespace {

std::size_t hash_of_settings(const Settings& settings) {
    return std::hash<std::string>()(encode(settings));
}

} // namespace

Meetings::Meetings(const statistics::PlatformResults& results)
    : backend_(results.platform.backend) {
    if (!results.best) {
        return;
    }
    offers_.push_back({encode(*results.best), hash_of_settings(*results.best)});
    for (const Settings& tie : results.near_ties()) {
        offers_.push_back({encode(tie), hash_of_settings(tie)});
    }
    for (const statistics::Pairing& pair : results.pairings()) {
        met_.push_back(hash_of_settings(pair.other->settings));
    }
    for (const auto& [settings, failure] : results.failures) {
        met_.push_back(hash_of_settings(settings));
    }
    std::ranges::sort(met_);
}

std::optional<Settings> Meetings::best() const {
    return offers_.empty() ? std::nullopt : std::optional(decode<Settings>(offers_.front().text));
}

bool Meetings::has_met(const Settings& settings) const {
    return std::ranges::binary_search(met_, hash_of_settings(settings));
}

std::vector<Settings> Meetings::unpaired(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform, std::span<Meetings* const> all,
                                         std::size_t most) {
    const Kernel& here = kernel_on(kernel, backend_);
    const bool has_equivalents = space::has_equivalents(here);
    std::vector<Settings> wanted;
    std::set<std::size_t> seen;
    for (const Meetings* source : all) {
        if (source == this || offers_.empty()) {
            continue;
        }
        const bool runs_as_it_is = !has_equivalents && source->backend_ == backend_;
        for (const Offer& offer : source->offers_) {
            if ((runs_as_it_is && std::ranges::binary_search(met_, offer.hash)) ||
                std::ranges::binary_search(settled_, offer.hash) ||
                !seen.insert(offer.hash).second) {
                continue;
            }
            Settings carried =
                space::translate(here, problem, platform, decode<Settings>(offer.text)).settings;
            if (has_met(carried) || space::broken_constraint(here, problem, carried)) {
                settled_.insert(std::ranges::lower_bound(settled_, offer.hash), offer.hash);
            } else if (!contains(wanted, carried)) {
                wanted.push_back(std::move(carried));
            }
            if (wanted.size() == most) {
                return wanted;
            }
        }
    }
    return wanted;
}

} // namespace crosstune::analysis
