#include "server/queries/settings_files/file_maker.hpp"

#include "tuner/lookup/writing/range_steps.hpp"

#include <algorithm>

namespace crosstune::queries {
namespace {

constexpr std::size_t unlisted = SIZE_MAX;

/// The positions of the table's problems that `wanted` takes, in the order of `store::problems_of`.
std::vector<std::size_t> listed_problems(const SummaryTable& table,
                                         const std::function<bool(std::size_t)>& wanted) {
    std::vector<std::tuple<bool, std::int64_t, std::int64_t, std::size_t>> ranked;
    for (std::size_t i = 0; i < table.problems().size(); ++i) {
        const SummaryTable::ProblemPart& problem = table.problems()[i];
        if (!wanted(i)) {
            continue;
        }
        std::int64_t first = INT64_MAX;
        for (const auto& [platform, series] : problem.series) {
            first = std::min(first, series.id);
        }
        ranked.emplace_back(problem.text.empty(), -std::ssize(problem.series), first, i);
    }
    std::ranges::sort(ranked);
    std::vector<std::size_t> positions(ranked.size());
    std::ranges::transform(ranked, positions.begin(),
                           [](const auto& one) { return std::get<3>(one); });
    return positions;
}

void add_results(const SummaryTable& table, const std::vector<std::size_t>& problems,
                 SettingsFile& file) {
    const SettingsFile& whole = table.index().file();
    std::vector<std::size_t> in_file(whole.settings.size(), unlisted);
    for (const std::size_t i : problems) {
        for (const std::size_t position : table.problems()[i].kept) {
            if (in_file[position] == unlisted) {
                in_file[position] = file.settings.size();
                file.settings.push_back(whole.settings[position]);
            }
        }
    }
    for (const std::size_t i : problems) {
        std::vector<Outcome>& outcomes = file.problems.emplace_back(whole.problems[i]).outcomes;
        for (Outcome& outcome : outcomes) {
            for (std::size_t& position : outcome.ranked) {
                position = in_file[position];
            }
            // Only a platform with no best lists settings that its problem does not keep.
            if (!lookup::has_best(outcome)) {
                std::erase(outcome.ranked, unlisted);
                std::ranges::sort(outcome.ranked);
                outcome.efficiency.resize(outcome.ranked.size());
            }
        }
        std::erase_if(outcomes, [](const Outcome& outcome) { return outcome.ranked.empty(); });
    }
}

} // namespace

SettingsFile file_of(const SummaryTable& table, const FileScope& scope) {
    const lookup::SettingsIndex& index = table.index();
    SettingsFile file = table.outline()->index.file();
    add_results(table,
                listed_problems(table,
                                [&](std::size_t i) {
                                    return scope.problem || !table.problems()[i].series.empty();
                                }),
                file);
    for (std::size_t i = 0; i < file.settings.size(); ++i) {
        if (index.is_wrong("", file.settings[i])) {
            file.wrong.push_back(i);
            continue;
        }
        for (const PlatformDescription& platform : file.platforms) {
            if (index.is_wrong(platform.name, file.settings[i])) {
                file.wrong_on[platform.name].push_back(i);
            }
        }
    }
    file.losses = index.file().losses;
    file.trusted = index.file().trusted;
    file.ranges = index.file().ranges;
    return file;
}

std::vector<RangeReport> ranges_of(const SummaryTable& table) {
    std::vector<RangeReport> reports;
    for (const SizeRange& range : table.outline()->ranges) {
        SettingsFile file;
        add_results(table,
                    listed_problems(table,
                                    [&](std::size_t i) {
                                        return range.holds(
                                            table.index().file().problems[i].problem);
                                    }),
                    file);
        std::ranges::move(lookup::steps_over(file, range), std::back_inserter(reports));
    }
    return reports;
}

} // namespace crosstune::queries
