#include "server/queries/settings_files/problem_plan.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::queries {
namespace {

/// What the trials and the ranges will answer with must be in the file, for them to be judged:
/// each platform's bests for the nearest other problems, and those of the same range.
std::set<std::size_t> wanted_for(const SummaryTable& table, std::size_t position) {
    const std::vector<ProblemOutcomes>& problems = table.index().file().problems;
    std::set<std::size_t> wanted;
    const lookup::NearestProblems nearest(table.index().problem_map(), problems[position].problem);
    for (const auto& [platform, own] : table.problems()[position].series) {
        double found_at = HUGE_VAL;
        for (std::size_t rank = 1;
             own.best && rank < nearest.size() && nearest[rank].squares <= found_at; ++rank) {
            const auto& series = table.problems()[nearest[rank].position].series;
            if (const auto other = series.find(platform);
                other != series.end() && other->second.best) {
                wanted.insert(*other->second.best);
                found_at = nearest[rank].squares;
            }
        }
    }
    for (const SizeRange& range : table.outline()->ranges) {
        for (std::size_t i = 0; i < problems.size() && range.holds(problems[position].problem);
             ++i) {
            for (const auto& [platform, series] : table.problems()[i].series) {
                if (series.best && range.holds(problems[i].problem)) {
                    wanted.insert(*series.best);
                }
            }
        }
    }
    return wanted;
}

} // namespace

std::optional<ProblemPlan> plan_problem(const SummaryTable& table, std::size_t position) {
    const SummaryTable::ProblemPart& problem = table.problems()[position];
    const std::vector<Settings>& settings = table.index().file().settings;
    const std::set<std::size_t> wanted = wanted_for(table, position);
    ProblemPlan plan{table.outline()};
    // A sum, so that the order of its terms makes no difference.
    std::uint64_t basis = 0;
    for (const std::size_t one : wanted) {
        basis += std::hash<std::string>()(table.text_at(one));
    }
    for (const auto& [platform, series] : problem.series) {
        basis += series.basis + std::hash<std::string>()(platform);
        if (series.best && plan.wrong.empty() &&
            table.index().is_wrong(platform, settings[*series.best])) {
            plan.wrong = table.wrong();
        }
    }
    for (const auto& [platform, text] : plan.wrong) {
        basis += std::hash<std::string>()(platform + text);
    }
    plan.summary = {.problem = problem.text, .basis = static_cast<std::int64_t>(basis | 1)};
    if (plan.summary.basis == problem.basis) {
        return std::nullopt;
    }
    for (const std::size_t one : wanted) {
        plan.wanted.push_back(settings[one]);
    }
    plan.summary.wrong = problem.wrong;
    plan.summary.wrong_revision = problem.wrong_revision;
    for (const auto& [platform, series] : problem.series) {
        if (series.is_current()) {
            plan.summary.series.push_back({series.id, platform, series.summary});
        }
    }
    return plan;
}

} // namespace crosstune::queries
