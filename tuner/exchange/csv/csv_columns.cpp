#include "tuner/exchange/csv/csv_columns.hpp"

#include "tuner/exchange/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::exchange {
namespace {

using enum ColumnRole;

/// By its exact heading; else by any spelling of that, with or without its mark.
CsvColumn& column_named(CsvColumns& columns, const std::string& name) {
    std::vector<std::string> headings;
    for (CsvColumn& column : columns.all) {
        if (headings.emplace_back(column.heading) == name) {
            return column;
        }
    }
    for (CsvColumn& column : columns.all) {
        if (csv_key(column.heading) == csv_key(name) || csv_key(column.name) == csv_key(name)) {
            return column;
        }
    }
    columns.ask(fmt::format(R"(--column: no column is headed "{}" ({}))", name,
                            suggest(name, headings, "columns")));
}

void check_repeats(const CsvColumns& columns) {
    std::set<std::pair<ColumnRole, std::string>> seen;
    for (const CsvColumn& column : columns.all) {
        const bool may_be_several =
            contains(std::initializer_list<ColumnRole>{parameter, size, kernel, platform, status},
                     column.role);
        const ColumnRole role = is_objective(column.role) ? lowest : column.role;
        if (role != ignore && !seen.emplace(role, may_be_several ? column.name : "").second) {
            columns.table.refuse(columns.table.header(), column.index,
                                 may_be_several
                                     ? "an earlier column has the same heading"
                                     : fmt::format("an earlier column has the same role; leave one "
                                                   "out with {}",
                                                   column_option(column.heading, "ignore")));
        }
    }
}

} // namespace

std::vector<std::size_t> CsvColumns::with(std::initializer_list<ColumnRole> roles) const {
    std::vector<std::size_t> found;
    for (const CsvColumn& column : all) {
        if (column.is_settled && contains(roles, column.role)) {
            found.push_back(column.index);
        }
    }
    return found;
}

const CsvColumn* CsvColumns::find(bool (*has_role)(ColumnRole)) const {
    const auto found = std::ranges::find_if(
        all, [&](const CsvColumn& column) { return column.is_settled && has_role(column.role); });
    return found == all.end() ? nullptr : &*found;
}

std::vector<CsvColumn*> CsvColumns::open(Suggestion suggestion) {
    std::vector<CsvColumn*> found;
    for (CsvColumn& column : all) {
        if (!column.is_settled && column.suggestion == suggestion) {
            found.push_back(&column);
        }
    }
    return found;
}

CsvSample::Groups CsvColumns::series() const {
    return sample.groups_by(with({kernel, platform, backend, problem, size}));
}

std::vector<std::string> headings_of(const std::vector<CsvColumn*>& columns) {
    std::vector<std::string> headings;
    for (const CsvColumn* column : columns) {
        headings.push_back(column->heading);
    }
    return headings;
}

CsvColumns find_columns(const CsvTable& table, const ColumnChoices& choices) {
    CsvColumns columns{table, CsvSample(table)};
    for (const std::string& cell : table.header().cells) {
        const std::string heading = plain_name(csv_text(cell));
        columns.all.push_back({read_heading(heading), columns.all.size(), heading});
        columns.is_export = columns.is_export || heading == source_unit_heading;
    }
    for (const ColumnUse& choice : choices) {
        column_named(columns, choice.name).settle(choice.role);
    }
    settle_labels(columns);
    settle_figures(columns);
    settle_parameters(columns);
    check_repeats(columns);
    return columns;
}

} // namespace crosstune::exchange
