#include "server/queries/advice.hpp"

#include "schema/json/wire.hpp"
#include "server/imports/imported_series.hpp"
#include "server/queries/best.hpp"
#include "server/queries/points.hpp"
#include "tuner/analysis/advice/advice.hpp"
#include "tuner/space/space.hpp"
#include "tuner/space/translation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace crosstune {
namespace {

struct Column {
    const Series* series;
    BestReport best;
};

void add_imported(Connection& db, const Selection& selection, const Column& column,
                  std::size_t position, EfficiencyTable& table) {
    const double best = ImportedPoints(db, *column.series).find(encode(column.best.settings))->cost;
    for (const MeasuredPoint& point : load_points(db, selection, *column.series)) {
        const bool ok = point.status == Status::ok;
        table.set(position, point.settings, {ok ? best / point.cost() : 0});
    }
}

void add_swept(Connection& db, const Selection& selection, const Column& column, std::size_t position,
               EfficiencyTable& table) {
    const PlatformResults results = load_results(db, *column.series);
    const std::vector<Known> known = load_known(db, column.series->id);
    const Kernel& kernel = kernel_on(selection.stored.kernel, column.series->platform.backend);
    const auto is_allowed = [&](const Known& point) {
        return !broken_constraint(kernel, selection.problem, point.settings);
    };
    // Costs from the search are set against the lowest of their own kind.
    double lowest = HUGE_VAL;
    for (const Known& point : known) {
        lowest = is_allowed(point) ? std::min(lowest, results.costs.of(point).value_or(lowest))
                                   : lowest;
    }
    for (const Known& point : known) {
        const Cost cost = results.costs.of(point);
        const auto pair = results.pairing(point.settings);
        if (!is_allowed(point) || (point.status == Status::ok && !pair && !cost)) {
            continue;
        }
        table.set(position, encode(point.settings),
                  point.status != Status::ok ? Observed{}
                  : pair                     ? Observed{pair->efficiency().value}
                                             : Observed{lowest / *cost, false});
    }
}

/// Nothing where imported settings mean the same on every platform.
EfficiencyTable::Carry carry_for(Connection& db, const Selection& selection,
                                 const std::vector<Column>& columns) {
    if (!selection.stored.is_imported()) {
        return [&selection, columns](std::size_t platform, const Settings& settings) {
            // The matrix's own rule, by which a value need not be in the destination's list.
            const Platform& destination = columns[platform].series->platform;
            const Kernel& kernel = kernel_on(selection.stored.kernel, destination.backend);
            Settings there = translate(kernel, selection.problem, destination, settings).settings;
            const bool is_forbidden = broken_constraint(kernel, selection.problem, there).has_value();
            return is_forbidden ? EfficiencyTable::Carried{.is_forbidden = true}
                                : EfficiencyTable::Carried{std::move(there)};
        };
    }
    std::vector<Settings> parameters;
    for (const Column& column : columns) {
        parameters.push_back(imported_parameters(db, column.series->id, column.best.settings));
    }
    const auto differs = [&](const Settings& own) {
        return keys_of(own) != keys_of(parameters.front());
    };
    if (std::ranges::none_of(parameters, differs)) {
        return {};
    }
    return [parameters](std::size_t platform, const Settings& settings) {
        return EfficiencyTable::Carried{restricted_to(settings, parameters[platform])};
    };
}

[[noreturn]] void refuse_without_best(const Selection& selection, const std::string& platform) {
    throw NotFound(fmt::format("{} has no best on {}{}", selection.stored.kernel.name, platform,
                               selection.problem.empty() ? "" : " for " + to_text(selection.problem)));
}

void add_heading(const Selection& selection, const EfficiencyTable& table, AdviceHeading& heading) {
    for (const Series& series : selection.series) {
        if (!contains(table.platforms(), series.platform.name)) {
            heading.without_best.push_back(series.platform.name);
        }
    }
    heading.kernel = selection.stored.kernel.name;
    heading.version = selection.stored.version;
    heading.problem = selection.problem;
    heading.can_measure = !selection.stored.is_imported();
}

} // namespace

EfficiencyTable efficiency_table_of(Connection& db, const Selection& selection) {
    std::vector<Column> columns;
    for (const Series& series : selection.series) {
        if (auto best = best_of(db, selection.stored, series)) {
            columns.push_back({&series, std::move(*best)});
        }
    }
    if (columns.empty()) {
        refuse_without_best(selection, "any platform");
    }
    EfficiencyTable table(carry_for(db, selection, columns));
    for (const Column& column : columns) {
        const std::size_t position = table.add_platform(column.best.platform, column.best.settings);
        if (selection.stored.is_imported()) {
            add_imported(db, selection, column, position, table);
        } else {
            add_swept(db, selection, column, position, table);
        }
    }
    table.fill_equivalents();
    return table;
}

AdviceReport advice_for(Connection& db, Selection selection, const std::string& source,
                        const std::vector<std::string>& destinations, double threshold) {
    std::vector<std::string> named{resolve_platform(db, selection, source)};
    for (const std::string& destination : destinations) {
        named.push_back(resolve_platform(db, selection, destination));
    }
    std::erase_if(selection.series, [&](const Series& series) {
        return !destinations.empty() && !contains(named, series.platform.name);
    });
    const EfficiencyTable table = efficiency_table_of(db, selection);
    for (const std::string& name : named) {
        if (!contains(table.platforms(), name)) {
            refuse_without_best(selection, name);
        }
    }
    if (table.platforms().size() < 2) {
        refuse_without_best(selection, "a second platform");
    }
    AdviceReport report = advise(
        table, std::ranges::find(table.platforms(), named.front()) - table.platforms().begin(),
        threshold);
    add_heading(selection, table, report);
    return report;
}

PortableReport portable_for(Connection& db, const Selection& selection, double threshold) {
    if (!selection.absent.empty()) {
        refuse_without_best(selection, join(selection.absent));
    }
    const EfficiencyTable table = efficiency_table_of(db, selection);
    PortableReport report = most_portable(table, threshold);
    add_heading(selection, table, report);
    return report;
}

} // namespace crosstune
