#include "tuner/analysis/scores/table_layout.hpp"

#include "system/errors.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace crosstune::analysis {
namespace {

using Columns = std::vector<std::size_t>;

// Each list is in order of preference. The last implementation headings name the problem instead
// when an earlier one is present too.
constexpr std::string_view implementation_headings =
    "implementation,impl,programming model,model,language,framework,variant,backend,back end,"
    "application,app,name";
constexpr std::string_view problem_headings =
    "problem,kernel,benchmark,application,app,name,problem size,size,input size,matrix size,"
    "array size,dataset,workload";
constexpr std::string_view platform_headings =
    "platform,destination,device,arch,architecture,hardware,processor,machine,system,"
    "device name,gpu name";
constexpr std::string_view class_headings = "class,device class,device type,platform type";
constexpr std::string_view date_headings = "date,timestamp,measured at";
constexpr std::string_view remark_headings = ",#,id,index,row,note,notes,comment,comments,remarks,"
                                             "unit,units,coverage key,unnamed: 0";

bool is_among(std::string_view heading, std::string_view headings) {
    return contains(split(headings, ','), exchange::csv_key(heading));
}

std::string headings_of(const exchange::CsvTable& table, const Columns& columns) {
    std::vector<std::string> headings;
    for (const std::size_t column : columns) {
        headings.push_back('"' + table.header().cells[column] + '"');
    }
    return join(headings);
}

/// Fills the columns that describe a result, and returns the others.
Columns find_labels(const exchange::CsvTable& table, TableLayout::Column measure,
                    TableLayout& layout) {
    const auto find = [&](std::string_view names) { return table.column(split(names, ',')); };
    layout.implementation = find(implementation_headings);
    layout.platform = find(platform_headings);
    layout.settings_from = find(table.column({"destination"}) ? "settings from,source,tuned on"
                                                              : "settings from,tuned on");
    layout.device_class = find(class_headings);
    layout.date = find(date_headings);
    const std::array taken{layout.implementation, layout.platform, layout.settings_from,
                           layout.device_class,   layout.date,     measure};
    Columns others;
    for (std::size_t i = 0; i < table.header().cells.size(); ++i) {
        const std::string& heading = table.header().cells[i];
        if (contains(taken, i) || is_among(heading, remark_headings)) {
            continue;
        }
        if (is_among(heading, problem_headings)) {
            layout.problem.push_back(i);
        } else if (!exchange::is_peak_heading(heading)) {
            others.push_back(i);
        } else if (const auto earlier = std::exchange(layout.peak, i)) {
            table.refuse_header(headings_of(table, {*earlier, i}) +
                                " both name a peak; keep the one that suits the results");
        }
    }
    return others;
}

std::size_t find_measure(const exchange::CsvTable& table, const Columns& others) {
    Columns measures;
    Columns efficiencies;
    for (const std::size_t column : others) {
        if (const std::string& heading = table.header().cells[column];
            exchange::is_measure_heading(heading)) {
            (exchange::is_efficiency_heading(heading) ? efficiencies : measures).push_back(column);
        }
    }
    const Columns& candidates = !measures.empty()       ? measures
                                : !efficiencies.empty() ? efficiencies
                                                        : others;
    if (candidates.empty()) {
        table.refuse_header(R"(no column of results; add one such as "time" or "gflops")");
    }
    if (candidates.size() > 1) {
        table.refuse_header("the results could be in any of " + headings_of(table, candidates) +
                            "; choose one with --column");
    }
    return candidates.front();
}

std::string unit_in(const std::string& heading) {
    const std::size_t open = heading.find_last_of("([");
    return open != std::string::npos && exchange::better_by_heading(heading.substr(open))
               ? heading.substr(open)
               : "";
}

void lay_out_wide(const exchange::CsvTable& table, const Columns& others, TableLayout& layout) {
    const std::vector<std::string>& headings = table.header().cells;
    layout.is_wide = true;
    std::ranges::copy_if(others, std::back_inserter(layout.values),
                         [&](std::size_t column) { return !is_summary(headings[column]); });
    const auto is_measure = [&](std::size_t column) {
        const std::string name = name_in_heading(headings[column]);
        return exchange::is_measure_heading(name) &&
               name.find_first_of("0123456789") == std::string::npos;
    };
    if (layout.values.empty() || is_measure(layout.values.back())) {
        table.refuse_header(fmt::format(R"(no column is headed "{}")",
                                        layout.platform ? "implementation" : "platform"));
    }
    const std::string unit = unit_in(headings[layout.values.front()]);
    for (const std::size_t column : layout.values) {
        // Throws for a heading that is there twice.
        std::ignore = table.column({headings[column]});
        if (lower_case(unit_in(headings[column])) != lower_case(unit)) {
            table.refuse_header(headings_of(table, {layout.values.front(), column}) +
                                " differ in their units");
        }
    }
    layout.better = exchange::better_by_heading(unit);
}

} // namespace

bool is_results_header(const std::vector<std::string>& cells) {
    return cells.size() > 1 &&
           std::ranges::any_of(cells,
                               [](const std::string& cell) {
                                   return is_among(cell, platform_headings) ||
                                          is_among(cell, "implementation");
                               }) &&
           // `Machine,Isambard` above the header is a note.
           (cells.size() > 2 || !is_among(cells.front(), "machine,system,hardware,processor"));
}

TableLayout find_layout(const exchange::CsvTable& table, const std::string& measure) {
    const std::vector<std::string>& headings = table.header().cells;
    const TableLayout::Column chosen = measure.empty() ? std::nullopt : table.column({measure});
    if (!measure.empty() && !chosen) {
        table.refuse_header(fmt::format(R"(no column is headed "{}" ({}))", measure,
                                        suggest(measure, headings, "columns")));
    }
    TableLayout layout;
    const Columns others = find_labels(table, chosen, layout);
    if (!layout.platform && (!layout.implementation || layout.settings_from)) {
        table.refuse_header(R"(no column is headed "platform"; expected a header such as )"
                            R"("implementation,platform,time" or "platform,OpenMP,CUDA")");
    }
    if (layout.platform && (layout.implementation || layout.settings_from)) {
        layout.values = {chosen ? *chosen : find_measure(table, others)};
        std::ranges::copy_if(others, std::back_inserter(layout.other_labels), [&](std::size_t i) {
            return is_among(headings[i], platform_headings) || is_among(headings[i], "gpu,cpu,n");
        });
        layout.is_efficiency = exchange::is_efficiency_heading(headings[layout.values.front()]);
        layout.better = exchange::better_by_heading(headings[layout.values.front()]);
    } else if (chosen) {
        table.refuse_header(R"(--column needs both an "implementation" and a "platform" column)");
    } else {
        lay_out_wide(table, others, layout);
    }
    if (!layout.platform && (layout.peak || layout.device_class)) {
        table.refuse(table.header(), layout.peak ? *layout.peak : *layout.device_class,
                     "this describes a platform, but here the rows are implementations");
    }
    return layout;
}

std::string name_in_heading(const std::string& heading) {
    return trim(heading.substr(0, heading.size() - unit_in(heading).size()));
}

bool is_summary(std::string_view label) {
    label.remove_suffix(label.ends_with(':') ? 1 : 0);
    return is_among(label, "total,totals,grand total,sum,mean,average,median,geomean");
}

} // namespace crosstune::analysis
