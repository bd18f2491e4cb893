#include "tuner/analysis/advice/efficiency_table.hpp"

#include "schema/json/wire.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::analysis {

std::size_t EfficiencyTable::add_platform(std::string name, Settings best) {
    platforms_.push_back(std::move(name));
    bests_.push_back(std::move(best));
    columns_.emplace_back();
    return platforms_.size() - 1;
}

void EfficiencyTable::set(std::size_t platform, const std::string& settings, Observed observed) {
    const auto [entry, is_new] = positions_.try_emplace(settings, texts_.size());
    if (is_new) {
        texts_.push_back(&entry->first);
    }
    std::vector<double>& column = columns_[platform];
    column.resize(std::max(column.size(), entry->second + 1), NAN);
    column[entry->second] =
        std::copysign(std::min(observed.efficiency, 1.0), observed.confirmed ? 1 : -1);
}

void EfficiencyTable::fill_equivalents() {
    for (std::size_t point = 0; carry_ && point < points(); ++point) {
        const Settings own = settings(point);
        for (std::size_t platform = 0; platform < platforms_.size(); ++platform) {
            if (const auto observed = at(platform, point) ? std::nullopt : find(platform, own)) {
                set(platform, *texts_[point], *observed);
            }
        }
    }
}

Settings EfficiencyTable::settings(std::size_t point) const {
    return decode<Settings>(*texts_[point]);
}

std::optional<Observed> EfficiencyTable::at(std::size_t platform, std::size_t point) const {
    const std::vector<double>& column = columns_[platform];
    if (point >= column.size() || std::isnan(column[point])) {
        return std::nullopt;
    }
    return Observed{std::abs(column[point]), !std::signbit(column[point])};
}

std::optional<Settings> EfficiencyTable::carried(std::size_t platform,
                                                 const Settings& settings) const {
    return carry_ ? carry_(platform, settings) : settings;
}

std::optional<Observed> EfficiencyTable::find(std::size_t platform,
                                              const Settings& settings) const {
    const auto there = carried(platform, settings);
    if (!there) {
        return Observed{};
    }
    const auto found = positions_.find(encode(*there));
    return found == positions_.end() ? std::nullopt : at(platform, found->second);
}

void want(std::vector<Wanted>& missing, const EfficiencyTable& table, std::size_t platform,
          const Settings& settings) {
    const std::string& name = table.platforms()[platform];
    const auto there = table.carried(platform, settings);
    if (there && std::ranges::none_of(missing, [&](const Wanted& listed) {
            return listed.platform == name && listed.settings == *there;
        })) {
        missing.push_back({name, *there});
    }
}

} // namespace crosstune::analysis
