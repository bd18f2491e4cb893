#include "tuner/analysis/scores/table_scores.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"
#include "tuner/analysis/scores/portability.hpp"
#include "tuner/analysis/scores/scores.hpp"
#include "tuner/exchange/spelling.hpp"

#include <algorithm>

namespace crosstune::analysis {
namespace {

constexpr const char* own_baseline = "the one that the table's efficiencies are shares of";

ScoreReport score_problem(const ProblemResults& problem, const std::string& baseline,
                          bool is_efficiency) {
    const std::vector<Performance> performances(problem.results.begin(), problem.results.end());
    const std::string wanted = exchange::name_key(baseline);
    if (wanted.empty() && is_efficiency) {
        std::map<std::string, double> whole;
        for (const Performance& performance : performances) {
            whole[performance.platform] = 1;
        }
        return score_against_values(performances, whole, own_baseline);
    }
    if (wanted.empty() || wanted == "best") {
        return score_against_best(performances);
    }
    if (wanted == "peak") {
        if (problem.peaks.empty()) {
            throw InputError(R"(no peaks; add a column headed "peak", or rows for an )"
                             R"(implementation named "peak", in the unit of the results)");
        }
        return score_against_values(performances, problem.peaks, "each platform's stated peak");
    }
    const auto named = std::ranges::find(performances, wanted, [](const Performance& performance) {
        return exchange::name_key(performance.implementation);
    });
    return score_against_implementation(
        performances, named == performances.end() ? baseline : named->implementation);
}

template <class Action>
auto at_place(const TableResults& table, std::vector<std::string> names, Action action) {
    try {
        return action();
    } catch (const InputError& error) {
        std::erase(names, "");
        std::erase(names, table.file_name);
        names.insert(names.begin(), table.file_name);
        throw InputError(join(names, ": ") + ": " + error.what());
    }
}

void add_new(std::vector<std::string>& names, const std::vector<std::string>& more) {
    for (const std::string& name : more) {
        if (!contains(names, name)) {
            names.push_back(name);
        }
    }
}

} // namespace

std::vector<ScoreReport> score_table(const TableResults& table, const std::string& baseline) {
    std::vector<ScoreReport> reports;
    for (const ProblemResults& problem : table.problems) {
        reports.push_back(at_place(table, {problem.name}, [&] {
            return score_problem(problem, baseline, table.is_efficiency);
        }));
        for (ImplementationScore& score : reports.back().implementations) {
            score.problem = problem.name;
        }
    }
    return reports;
}

ScoreReport merge_reports(const std::vector<ScoreReport>& reports) {
    ScoreReport merged;
    for (const ScoreReport& report : reports) {
        merged.baseline = report.baseline;
        add_new(merged.platforms, report.platforms);
        add_new(merged.without_baseline, report.without_baseline);
        std::ranges::copy(report.implementations, std::back_inserter(merged.implementations));
        merged.device_classes.insert(report.device_classes.begin(), report.device_classes.end());
    }
    return merged;
}

PortabilityReport score_cross_applied(const TableResults& table) {
    PortabilityReport report{
        "each implementation's own best on the destination (portability efficiency)"};
    for (const ProblemResults& problem : table.problems) {
        std::vector<std::string> names;
        std::map<std::string, std::vector<CrossPerformance>> by_name;
        for (const TableResult& result : problem.results) {
            std::vector<CrossPerformance>& own = by_name[result.implementation];
            if (own.empty()) {
                names.push_back(result.implementation);
            }
            own.push_back({result.settings_from, result.platform, result.value});
            if (table.is_efficiency && result.settings_from != result.platform) {
                own.push_back({result.platform, result.platform, 1.0});
            }
        }
        for (const std::string& name : names) {
            PortabilityScore& score = report.implementations.emplace_back(at_place(
                table, {problem.name, name}, [&] { return score_portability(by_name.at(name)); }));
            score.name = name;
            score.problem = problem.name;
        }
    }
    return report;
}

} // namespace crosstune::analysis
