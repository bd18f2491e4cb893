#include "tuner/lookup/writing/variants.hpp"

#include "tuner/analysis/advice/advice.hpp"
#include "tuner/lookup/steps.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace crosstune::lookup {
namespace {

/// For each variant, its highest efficiency in each outcome.
std::map<Settings, std::vector<double>>
efficiencies_by_variant(const SettingsIndex& settings_index) {
    std::vector<const Outcome*> outcomes;
    for (const ProblemOutcomes& problem : settings_index.file().problems) {
        for (const Outcome& outcome : problem.outcomes) {
            outcomes.push_back(&outcome);
        }
    }
    std::map<Settings, std::vector<double>> by_variant;
    for (std::size_t at = 0; at < outcomes.size(); ++at) {
        const Outcome& outcome = *outcomes[at];
        const Backend backend = settings_index.platform(outcome.platform).backend;
        for (std::size_t i = 0; i < outcome.ranked.size(); ++i) {
            std::vector<double>& row = by_variant[settings_index.compiled_part(
                backend, settings_index.file().settings[outcome.ranked[i]])];
            row.resize(outcomes.size());
            row[at] = std::max(row[at], outcome.efficiency[i]);
        }
    }
    return by_variant;
}

std::vector<Settings> smallest_cover_of(const SettingsIndex& settings_index, double threshold) {
    const auto by_variant = efficiencies_by_variant(settings_index);
    // Of variants that cover the same, the cover takes the first, so the best go first.
    std::multimap<double, const Settings*> ranked;
    for (const auto& [variant, row] : by_variant) {
        ranked.emplace(-std::accumulate(row.begin(), row.end(), 0.0), &variant);
    }
    std::vector<const Settings*> variants;
    std::vector<std::vector<bool>> sets;
    for (const auto& [rank, variant] : ranked) {
        variants.push_back(variant);
        std::vector<bool>& set = sets.emplace_back();
        for (const double efficiency : by_variant.at(*variant)) {
            set.push_back(efficiency >= threshold);
        }
    }
    std::vector<Settings> chosen;
    for (const std::size_t position : analysis::smallest_cover(sets).chosen) {
        chosen.push_back(*variants[position]);
    }
    return chosen;
}

} // namespace

std::vector<Settings> covering_variants(const SettingsIndex& settings_index, double threshold) {
    std::vector<Settings> variants = smallest_cover_of(settings_index, threshold);
    for (const RangeReport& range : settings_index.file().ranges) {
        for (const RangeReport::Step& step : range.steps) {
            const Settings variant = settings_index.compiled_part(
                settings_index.platform(range.platform).backend, step.settings);
            if (!contains(variants, variant)) {
                variants.push_back(variant);
            }
        }
    }
    std::set<Backend> backends;
    for (const std::string& name : settings_index.tuned()) {
        backends.insert(settings_index.platform(name).backend);
    }
    if (backends.empty() && !settings_index.spaces().empty()) {
        backends.insert(settings_index.spaces().front().backends().front());
    }
    for (const Backend backend : backends) {
        const Asker asker(settings_index, {PlatformDescription{.backend = backend}});
        const Steps as_unknown(settings_index, asker, settings_index.file().problem);
        for (const auto& pick : {as_unknown.portable(), as_unknown.by_default()}) {
            if (pick &&
                !contains(variants, settings_index.compiled_part(backend, *pick->settings))) {
                variants.push_back(settings_index.compiled_part(backend, *pick->settings));
            }
        }
    }
    return variants;
}

} // namespace crosstune::lookup
