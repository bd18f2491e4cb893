// Which column of a table of results holds what.
#pragma once

#include "tuner/exchange/csv/csv_table.hpp"
#include "tuner/exchange/measure.hpp"

namespace crosstune::analysis {

/// A long table has a row for each result. A wide one lacks either the platform column or the
/// implementation column, and has those names as the headings of its `values`.
struct TableLayout {
    using Column = std::optional<std::size_t>;

    Column implementation;
    Column platform;
    Column settings_from;
    Column device_class;
    Column peak;
    Column date;
    /// Together these name the problem.
    std::vector<std::size_t> problem;
    std::vector<std::size_t> values;
    /// Unused columns that may name a platform or a size too.
    std::vector<std::size_t> other_labels;
    bool is_wide = false;
    /// The values are shares of a baseline already.
    bool is_efficiency = false;
    /// Nothing if the headings do not say.
    std::optional<exchange::Better> better;
};

/// For CsvTable, to tell the header from the titles above it.
bool is_results_header(const std::vector<std::string>& cells);

/// `measure` names a long table's column of values; empty leaves that to the headings.
TableLayout find_layout(const exchange::CsvTable& table, const std::string& measure);

/// A wide table's heading without its unit: `OpenMP` for `OpenMP (s)`.
std::string name_in_heading(const std::string& heading);

/// `Total`, `Mean` and the like, which label figures derived from the others.
bool is_summary(std::string_view label);

} // namespace crosstune::analysis
