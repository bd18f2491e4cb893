#include "tuner/analysis/advice/advice.hpp"

#include <algorithm>

namespace crosstune::analysis {
namespace {

constexpr std::size_t most_wanted_points = 8;

/// A point over the platforms where it was measured.
struct Summary {
    std::size_t point = 0;
    std::size_t known = 0;
    double sum = 0;
    double worst = 1;

    [[nodiscard]] double mean() const { return sum / static_cast<double>(known); }
};

/// Best mean first.
std::vector<Summary> summarise(const EfficiencyTable& table) {
    std::vector<Summary> summaries(table.points());
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        for (std::size_t point = 0; point < summaries.size(); ++point) {
            if (const auto observed = table.at(platform, point)) {
                Summary& summary = summaries[point];
                summary = {point, summary.known + 1, summary.sum + observed->efficiency,
                           std::min(summary.worst, observed->efficiency)};
            }
        }
    }
    std::ranges::sort(summaries, {}, [](const Summary& summary) {
        return std::pair(-summary.mean(), summary.point);
    });
    return summaries;
}

/// Wants the point wherever it has no confirmed figure.
void want_everywhere(const EfficiencyTable& table, std::size_t point,
                     std::vector<Wanted>& missing) {
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        if (const auto observed = table.at(platform, point); !observed || !observed->confirmed) {
            want(missing, table, platform, table.settings(point));
        }
    }
}

PortableChoice describe(const EfficiencyTable& table, const Summary& summary,
                        std::vector<Wanted>& missing) {
    PortableChoice choice{
        .settings = table.settings(summary.point), .mean = summary.mean(), .worst = summary.worst};
    for (std::size_t platform = 0; platform < table.platforms().size(); ++platform) {
        const Observed observed = table.at(platform, summary.point).value_or(Observed{});
        choice.efficiency[table.platforms()[platform]] = observed.efficiency;
        if (!observed.confirmed) {
            choice.unconfirmed.push_back(table.platforms()[platform]);
        }
    }
    want_everywhere(table, summary.point, missing);
    return choice;
}

void add_cover(const EfficiencyTable& table, const std::vector<Summary>& summaries,
               PortableReport& report) {
    const std::size_t platforms = table.platforms().size();
    const auto efficiency = [&table](std::size_t platform, std::size_t point) {
        return table.at(platform, point).value_or(Observed{}).efficiency;
    };
    std::vector<std::vector<bool>> sets(summaries.size(), std::vector<bool>(platforms));
    for (std::size_t i = 0; i < sets.size(); ++i) {
        for (std::size_t platform = 0; platform < platforms; ++platform) {
            sets[i][platform] = efficiency(platform, summaries[i].point) >= report.threshold;
        }
    }
    const Cover cover = smallest_cover(sets);
    report.cover_is_minimal = cover.minimal;
    std::map<std::size_t, CoverEntry> entries;
    for (std::size_t platform = 0; platform < platforms && !cover.chosen.empty(); ++platform) {
        const std::size_t chosen = *std::ranges::max_element(cover.chosen, {}, [&](std::size_t i) {
            return efficiency(platform, summaries[i].point);
        });
        const std::size_t point = summaries[chosen].point;
        entries[chosen].settings = table.settings(point);
        entries[chosen].efficiency[table.platforms()[platform]] = efficiency(platform, point);
        if (!table.at(platform, point).value_or(Observed{}).confirmed) {
            want(report.missing, table, platform, entries[chosen].settings);
        }
    }
    for (auto& [chosen, entry] : entries) {
        report.cover.push_back(std::move(entry));
    }
}

} // namespace

PortableReport most_portable(const EfficiencyTable& table, double threshold) {
    PortableReport report;
    report.threshold = threshold;
    report.platforms = table.platforms();
    const std::size_t platforms = report.platforms.size();
    const std::vector<Summary> summaries = summarise(table);

    const Summary* by_mean = nullptr;
    const Summary* by_worst = nullptr;
    for (const Summary& summary : summaries) {
        if (summary.known == platforms && summary.worst > 0) {
            ++report.candidates;
            by_mean = by_mean == nullptr ? &summary : by_mean;
            by_worst = by_worst == nullptr || summary.worst > by_worst->worst ? &summary : by_worst;
        }
    }
    if (by_mean != nullptr) {
        report.by_mean = describe(table, *by_mean, report.missing);
        report.by_worst_case = describe(table, *by_worst, report.missing);
    }
    add_cover(table, summaries, report);

    // Points that would win if they did as well where they have not run as where they have.
    std::size_t wanted = 0;
    for (const Summary& summary : summaries) {
        const bool promising = by_mean == nullptr || summary.mean() > by_mean->mean() ||
                               summary.worst > by_worst->worst;
        if (summary.known < platforms && summary.worst > 0 && promising &&
            ++wanted <= most_wanted_points) {
            want_everywhere(table, summary.point, report.missing);
        }
    }
    return report;
}

} // namespace crosstune::analysis
