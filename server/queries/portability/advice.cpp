#include "server/queries/portability/advice.hpp"

#include "server/queries/results/applications.hpp"
#include "server/queries/results/series_results.hpp"
#include "tuner/analysis/advice/advice.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::queries {
namespace {

using Columns = std::vector<std::shared_ptr<const SeriesResults>>;

/// Nothing where settings mean the same on every platform.
analysis::EfficiencyTable::Carry carry_for(const Columns& columns) {
    if (std::ranges::all_of(columns,
                            [&](const auto& one) { return one->keeps_all_of(*columns[0]); })) {
        return {};
    }
    return [columns](std::size_t platform, const Settings& settings) {
        Settings there = columns[platform]->carry(settings).settings;
        return columns[platform]->forbids(there) ? std::nullopt : std::optional(std::move(there));
    };
}

[[noreturn]] void refuse_without_best(const Selection& selection, const std::string& platform) {
    throw NotFound(
        fmt::format("{} has no best on {}{}", selection.stored.kernel.name, platform,
                    selection.problem.empty() ? "" : " for " + to_text(selection.problem)));
}

void add_heading(const Selection& selection, const analysis::EfficiencyTable& table,
                 AdviceHeading& heading) {
    for (const store::Series& series : selection.series) {
        if (!contains(table.platforms(), series.platform.name)) {
            heading.without_best.push_back(series.platform.name);
        }
    }
    heading.kernel = selection.stored.kernel.name;
    heading.version = selection.stored.version;
    heading.problem = selection.problem;
    heading.can_measure = !selection.stored.is_imported() && !is_region(selection.stored.kernel);
}

} // namespace

analysis::EfficiencyTable efficiency_table_of(store::Connection& db, const Selection& selection) {
    Columns columns;
    for (const store::Series& series : selection.series) {
        if (auto results = results_of(db, selection.stored, series); results->best_figures()) {
            columns.push_back(std::move(results));
        }
    }
    if (columns.empty()) {
        refuse_without_best(selection, "any platform");
    }
    analysis::EfficiencyTable table(carry_for(columns));
    for (const auto& column : columns) {
        column->fill(table, table.add_platform(column->platform, *column->best));
    }
    table.fill_equivalents();
    return table;
}

AdviceReport advice_for(store::Connection& db, Selection selection, const std::string& source,
                        const std::vector<std::string>& destinations, double threshold) {
    std::vector<std::string> named{resolve_platform(db, selection, source)};
    for (const std::string& destination : destinations) {
        named.push_back(resolve_platform(db, selection, destination));
    }
    std::erase_if(selection.series, [&](const store::Series& series) {
        return !destinations.empty() && !contains(named, series.platform.name);
    });
    const analysis::EfficiencyTable table = efficiency_table_of(db, selection);
    for (const std::string& name : named) {
        if (!contains(table.platforms(), name)) {
            refuse_without_best(selection, name);
        }
    }
    if (table.platforms().size() < 2) {
        refuse_without_best(selection, "a second platform");
    }
    AdviceReport report = analysis::advise(
        table, std::ranges::find(table.platforms(), named.front()) - table.platforms().begin(),
        threshold);
    add_heading(selection, table, report);
    return report;
}

PortableReport portable_for(store::Connection& db, const Selection& selection, double threshold) {
    const analysis::EfficiencyTable table = efficiency_table_of(db, selection);
    PortableReport report = analysis::most_portable(table, threshold);
    report.without_best = selection.absent;
    add_heading(selection, table, report);
    return report;
}

} // namespace crosstune::queries
