// The results in a long or wide table, one for each problem, implementation and platform.
#pragma once

#include "schema/reports/scores.hpp"
#include "tuner/analysis/scores/table_layout.hpp"

namespace crosstune::analysis {

constexpr std::size_t most_table_platforms = 500;
/// Problems times implementations times platforms; with `settings_from`, times platforms again.
constexpr std::size_t most_table_cells = 1'000'000;

struct TableResult : Performance {
    /// Empty unless the table has that column.
    std::string settings_from;
};

struct ProblemResults {
    /// Empty if the table names no problems.
    std::string name;
    std::vector<TableResult> results;
    /// By platform; higher is better.
    std::map<std::string, double> peaks;
};

struct TableResults {
    std::string file_name;
    std::vector<ProblemResults> problems;
    bool is_cross_applied = false;
    bool is_efficiency = false;
    /// What the reader decided that the user should know.
    std::vector<std::string> notes;
};

/// Reads the remaining rows. Names are one if `name_key` says so, or they are the same number. Of
/// repeated results the latest counts, and the best where dates do not tell them apart.
TableResults read_results(exchange::CsvTable& table, const TableLayout& layout,
                          exchange::Better better);

} // namespace crosstune::analysis
