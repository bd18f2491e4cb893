#include "tuner/lookup/writing/kept_settings.hpp"

#include "tuner/analysis/advice/advice.hpp"
#include "tuner/lookup/efficiency_sum.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace crosstune::lookup {
namespace {

/// Runners-up serve where a constraint or a limit rules out those before them.
constexpr std::size_t kept_of_each_platform = 4;
constexpr std::size_t kept_portable = 8;

using Points = std::vector<std::size_t>;

/// Points with the same parameters, and the platforms that take those. A point from one back end
/// runs on another only with settings dropped and added, which makes it other settings.
struct Family {
    std::vector<std::size_t> platforms;
    Backend backend = Backend::unknown;
    Points points;
    /// Empty unless some settings are applied at launch.
    std::map<Settings, Points> by_variant;
};

class Selection {
public:
    explicit Selection(const analysis::EfficiencyTable& table) : table_(table) {}

    [[nodiscard]] std::optional<double> figure(std::size_t platform, std::size_t point) const {
        const auto observed = table_.at(platform, point);
        return observed ? std::optional(observed->efficiency) : std::nullopt;
    }

    void keep(std::size_t point) { kept_.insert(point); }
    [[nodiscard]] bool is_kept(std::size_t point) const { return kept_.contains(point); }

    /// Each platform's best, the most portable, and the most portable without each platform.
    void keep_leaders(const Points& points, const std::vector<std::size_t>& platforms,
                      std::size_t of_each, std::size_t portable) {
        std::vector<EfficiencySum> tallies(points.size());
        std::vector<double> figures(points.size());
        for (const std::size_t platform : platforms) {
            for (std::size_t i = 0; i < points.size(); ++i) {
                figures[i] = figure(platform, points[i]).value_or(-1);
                if (figures[i] >= 0) {
                    tallies[i].add(figures[i]);
                }
            }
            keep_highest(points, of_each,
                         [&](std::size_t i) { return std::pair(true, figures[i]); });
        }
        keep_highest(points, portable, [&](std::size_t i) { return tallies[i].portability(); });
        for (const std::size_t platform : platforms) {
            keep_highest(points, 1, [&](std::size_t i) {
                const auto own = figure(platform, points[i]);
                return (own ? tallies[i].without(*own) : tallies[i]).portability();
            });
        }
    }

private:
    template <class Merit>
    void keep_highest(const Points& points, std::size_t count, Merit merit) {
        std::multimap<std::pair<bool, double>, std::size_t> highest;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const std::pair<bool, double> own = merit(i);
            if (own.second > 0 && (highest.size() < count || own > highest.begin()->first)) {
                highest.emplace(own, points[i]);
                if (highest.size() > count) {
                    highest.erase(highest.begin());
                }
            }
        }
        for (const auto& [ignored, point] : highest) {
            keep(point);
        }
    }

    const analysis::EfficiencyTable& table_;
    std::set<std::size_t> kept_;
};

using Families = std::map<std::vector<std::string>, Family>;

Families sort_into_families(const analysis::EfficiencyTable& table, const SettingsIndex& outline,
                            const std::set<Settings>& wanted, Selection& selection) {
    Families families;
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        Family& family = families[keys_of(table.best(platform))];
        family.platforms.push_back(platform);
        family.backend = outline.platform(table.platforms()[platform]).backend;
    }
    const auto& variants = outline.file().variants;
    for (std::size_t point = 0; point < table.points(); ++point) {
        const Settings settings = table.settings(point);
        const auto found = families.find(keys_of(settings));
        if (found == families.end()) {
            continue;
        }
        Family& family = found->second;
        const Settings variant = outline.compiled_part(family.backend, settings);
        if (variants && !contains(*variants, variant)) {
            continue;
        }
        family.points.push_back(point);
        if (variant.size() < settings.size()) {
            family.by_variant[variant].push_back(point);
        }
        if (wanted.contains(settings)) {
            selection.keep(point);
        }
    }
    return families;
}

void select(const Family& family, bool every_variant, Selection& selection) {
    selection.keep_leaders(family.points, family.platforms, kept_of_each_platform, kept_portable);
    // An application that has one of these compiled in needs the best launch for it everywhere.
    for (const auto& [variant, points] : family.by_variant) {
        if (every_variant ||
            std::ranges::any_of(points, [&](std::size_t i) { return selection.is_kept(i); })) {
            selection.keep_leaders(points, family.platforms, 1, 1);
        }
    }
}

void add_figures(const analysis::EfficiencyTable& table, const Family& family,
                 const Selection& selection, KeptSettings& kept_settings) {
    std::vector<std::pair<std::size_t, Settings>> kept;
    for (const std::size_t point : family.points) {
        if (selection.is_kept(point)) {
            kept.emplace_back(point, table.settings(point));
        }
    }
    for (const std::size_t platform : family.platforms) {
        auto& ranked = kept_settings.ranked[table.platforms()[platform]];
        const Settings& best = table.best(platform);
        for (const auto& [point, settings] : kept) {
            if (const auto figure = selection.figure(platform, point)) {
                ranked.emplace_back(settings, settings == best ? 1 : rounded_efficiency(*figure));
            }
        }
        std::ranges::sort(ranked, [&best](const auto& a, const auto& b) {
            return std::forward_as_tuple(b.second, b.first == best, a.first) <
                   std::forward_as_tuple(a.second, a.first == best, b.first);
        });
    }
}

} // namespace

double rounded_efficiency(double efficiency) {
    return efficiency == 0 ? 0 : std::clamp(std::round(efficiency * 1e4), 1.0, 9999.0) / 1e4;
}

KeptSettings settings_to_keep(const analysis::EfficiencyTable& table, const SettingsIndex& outline,
                              const std::vector<Settings>& wanted) {
    const bool is_restricted = outline.file().variants.has_value();
    std::set<Settings> always(wanted.begin(), wanted.end());
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        always.insert(table.best(platform));
    }
    if (!is_restricted) {
        for (const CoverEntry& entry :
             analysis::most_portable(table, AdviceHeading{}.threshold).cover) {
            always.insert(entry.settings);
        }
    }
    Selection selection(table);
    KeptSettings kept_settings;
    for (const auto& [names, family] : sort_into_families(table, outline, always, selection)) {
        select(family, is_restricted, selection);
        add_figures(table, family, selection, kept_settings);
    }
    return kept_settings;
}

} // namespace crosstune::lookup
