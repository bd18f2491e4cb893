#include "tuner/analysis/scores/scores.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace crosstune::analysis {
namespace {

using ByPlatform = std::map<std::string, double>;

struct Grid {
    std::vector<std::string> implementations;
    std::vector<std::string> platforms;
    /// By implementation; only the supported platforms.
    std::map<std::string, ByPlatform> values;
    std::map<std::string, std::string> device_classes;
};

void check_value(double value, const std::string& owner, const std::string& platform) {
    if (!std::isfinite(value) || value <= 0) {
        throw InputError(fmt::format("{} on {}: performance must be positive and finite, not {}",
                                     owner, platform, value));
    }
}

Grid grid_of(const std::vector<Performance>& performances) {
    Grid grid;
    std::set<std::string> platforms;
    for (const auto& [implementation, platform, value, device_class] : performances) {
        const auto [row, is_new] = grid.values.try_emplace(implementation);
        if (is_new) {
            grid.implementations.push_back(implementation);
        }
        if (platforms.insert(platform).second) {
            grid.platforms.push_back(platform);
        }
        if (value) {
            check_value(*value, implementation, platform);
            row->second[platform] = std::max(row->second[platform], *value);
        }
        if (!device_class.empty() &&
            grid.device_classes.try_emplace(platform, device_class).first->second != device_class) {
            throw InputError(fmt::format("{} is in two device classes, {} and {}", platform,
                                         grid.device_classes.at(platform), device_class));
        }
    }
    return grid;
}

ImplementationScore score_one(const std::string& name, const ByPlatform& values,
                              const ByPlatform& baseline, const ScoreReport& report) {
    ImplementationScore score;
    score.name = name;
    std::vector<std::optional<double>> all;
    std::map<std::string, std::vector<std::optional<double>>> by_class;
    for (const std::string& platform : report.platforms) {
        std::optional<double>& efficiency = score.efficiency[platform];
        if (const auto value = values.find(platform); value != values.end()) {
            efficiency = value->second / baseline.at(platform);
        }
        all.push_back(efficiency);
        if (report.device_classes.contains(platform)) {
            by_class[report.device_classes.at(platform)].push_back(efficiency);
        }
    }
    static_cast<Means&>(score) = means_of(all);
    for (const auto& [device_class, efficiencies] : by_class) {
        score.by_class[device_class] = means_of(efficiencies);
    }
    return score;
}

/// Covers the platforms of `baseline`, whose value matters only where something is supported.
ScoreReport score_grid(const Grid& grid, const ByPlatform& baseline, std::string baseline_name) {
    ScoreReport report{.baseline = std::move(baseline_name), .device_classes = grid.device_classes};
    for (const std::string& platform : grid.platforms) {
        (baseline.contains(platform) ? report.platforms : report.without_baseline)
            .push_back(platform);
    }
    for (const std::string& platform : keys_of(baseline)) {
        if (!contains(grid.platforms, platform)) {
            report.platforms.push_back(platform);
        }
    }
    for (const std::string& name : grid.implementations) {
        report.implementations.push_back(score_one(name, grid.values.at(name), baseline, report));
    }
    return report;
}

} // namespace

ScoreReport score_against_best(const std::vector<Performance>& performances) {
    const Grid grid = grid_of(performances);
    ByPlatform best;
    for (const Performance& performance : performances) {
        double& value = best[performance.platform];
        value = std::max(value, performance.value.value_or(0));
    }
    return score_grid(grid, best, "the best of the implementations compared, on each platform");
}

ScoreReport score_against_implementation(const std::vector<Performance>& performances,
                                         const std::string& name) {
    const Grid grid = grid_of(performances);
    const auto baseline = grid.values.find(name);
    if (baseline == grid.values.end()) {
        throw InputError(fmt::format(R"(unknown baseline "{}" ({}))", name,
                                     suggest(name, grid.implementations, "implementations")));
    }
    if (baseline->second.empty()) {
        throw InputError(fmt::format(R"(the baseline "{}" supports no platform)", name));
    }
    return score_grid(grid, baseline->second, "the implementation " + name);
}

ScoreReport score_against_values(const std::vector<Performance>& performances,
                                 const std::map<std::string, double>& by_platform,
                                 std::string baseline_name) {
    for (const auto& [platform, value] : by_platform) {
        check_value(value, baseline_name, platform);
    }
    return score_grid(grid_of(performances), by_platform, std::move(baseline_name));
}

Means means_of(const std::vector<std::optional<double>>& efficiencies) {
    Means means{.coverage = Coverage{.platforms = std::ssize(efficiencies)}};
    double sum = 0;
    double sum_of_inverses = 0;
    for (const std::optional<double>& efficiency : efficiencies) {
        if (efficiency.value_or(0) > 0) {
            ++means.coverage.supported;
            sum += *efficiency;
            sum_of_inverses += 1 / *efficiency;
        }
    }
    if (const auto count = static_cast<double>(means.coverage.supported); count > 0) {
        means.score = sum / count;
        means.harmonic =
            means.coverage.supported == means.coverage.platforms ? count / sum_of_inverses : 0;
    }
    return means;
}

} // namespace crosstune::analysis
