#include "server/queries/overviews/overviews.hpp"
#include "system/text.hpp"
#include "tuner/analysis/importance/importance.hpp"

#include <future>

namespace crosstune::queries {
namespace {

PlatformExplanation explain_platform(const LimitedSpace& limited) {
    const analysis::PointTable& table = limited.space->table;
    PlatformExplanation answer =
        contains(limited.within, false)
            ? analysis::explain_points(analysis::part_of(table, limited.within))
            : analysis::explain_points(table);
    answer.platform = limited.series.platform.name;
    return answer;
}

} // namespace

ExplanationReport explain_selection(store::Connection& db, SeriesTables& tables,
                                    const Selection& selection, const ParameterLimits& limits) {
    ExplanationReport report{selection.stored.kernel.name, selection.stored.version,
                             selection.problem};
    constexpr std::size_t most_at_once = 4;
    std::vector<std::future<PlatformExplanation>> answers;
    for (LimitedSpace& limited : spaces_of(db, tables, selection, limits)) {
        if (answers.size() >= most_at_once) {
            answers[answers.size() - most_at_once].wait();
        }
        if (contains(limited.within, true)) {
            answers.push_back(std::async(std::launch::async, explain_platform, std::move(limited)));
        }
    }
    for (std::future<PlatformExplanation>& answer : answers) {
        report.platforms.push_back(answer.get());
    }
    return report;
}

} // namespace crosstune::queries
