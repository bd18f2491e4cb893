#include "tuner/lookup/writing/range_steps.hpp"

#include "tuner/lookup/settings_index.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::lookup {
namespace {

/// By position in the file's settings. One that was not measured is absent.
struct MeasuredSize {
    std::int64_t size = 0;
    std::map<std::size_t, double> loss;
};

/// The steps for the sizes up to one, as the last of them.
struct Covering {
    std::pair<int, double> steps_and_loss{INT32_MAX, 0};
    std::size_t first = 0;
    std::size_t settings = 0;
};

std::vector<Covering> cover_sizes(const std::vector<MeasuredSize>& sizes, double allowed) {
    std::vector<Covering> best(sizes.size() + 1);
    best[0].steps_and_loss = {0, 0};
    for (std::size_t first = 0; first < sizes.size(); ++first) {
        for (const auto& [settings, at_first] : sizes[first].loss) {
            std::pair sum(best[first].steps_and_loss.first + 1, best[first].steps_and_loss.second);
            for (std::size_t last = first; last < sizes.size(); ++last) {
                const auto loss = sizes[last].loss.find(settings);
                if (loss == sizes[last].loss.end() || loss->second > allowed) {
                    break;
                }
                sum.second += loss->second;
                if (sum < best[last + 1].steps_and_loss) {
                    best[last + 1] = {sum, first, settings};
                }
            }
        }
    }
    return best;
}

/// Where the two settings are equally fast, going by a straight line through their ratios.
std::int64_t boundary_between(const MeasuredSize& below, const MeasuredSize& above,
                              std::size_t lower, std::size_t upper) {
    double share = 0.5;
    if (below.loss.contains(upper) && above.loss.contains(lower)) {
        const double before = std::log((1 - below.loss.at(lower)) / (1 - below.loss.at(upper)));
        const double after = std::log((1 - above.loss.at(upper)) / (1 - above.loss.at(lower)));
        share = before + after > 0 ? std::clamp(before / (before + after), 0.0, 1.0) : share;
    }
    const auto low = static_cast<double>(below.size);
    return std::clamp<std::int64_t>(
        std::llround(low * std::pow(static_cast<double>(above.size) / low, share)), below.size + 1,
        above.size);
}

} // namespace

std::vector<RangeReport> steps_over(const SettingsFile& file, const SizeRange& range) {
    std::map<std::string, std::vector<MeasuredSize>> by_platform;
    for (const auto& [problem, outcomes] : file.problems) {
        for (const Outcome& outcome : outcomes) {
            if (!range.holds(problem) || !has_best(outcome)) {
                continue;
            }
            MeasuredSize& measured =
                by_platform[outcome.platform].emplace_back(problem.at(range.size));
            // A file for some variants may lack the best, and then the first is the best it has.
            for (std::size_t i = 0; i < outcome.ranked.size() && outcome.efficiency[i] > 0; ++i) {
                measured.loss[outcome.ranked[i]] =
                    1 - outcome.efficiency[i] / outcome.efficiency[0];
            }
        }
    }
    std::vector<RangeReport> reports;
    for (auto& [platform, sizes] : by_platform) {
        std::ranges::sort(sizes, {}, &MeasuredSize::size);
        const std::vector<Covering> best = cover_sizes(sizes, range.loss);
        RangeReport report{platform, range};
        for (std::size_t end = sizes.size(); end > 0; end = best[end].first) {
            const auto [ignored, first, settings] = best[end];
            report.steps.insert(report.steps.begin(),
                                {first == 0 ? range.low
                                            : boundary_between(sizes[first - 1], sizes[first],
                                                               best[first].settings, settings),
                                 file.settings[settings]});
            for (std::size_t i = first; i < end; ++i) {
                report.worst_loss = std::max(report.worst_loss, sizes[i].loss.at(settings));
            }
        }
        std::ranges::transform(sizes, std::back_inserter(report.sizes), &MeasuredSize::size);
        if (sizes.size() > 1) {
            reports.push_back(std::move(report));
        }
    }
    return reports;
}

} // namespace crosstune::lookup
