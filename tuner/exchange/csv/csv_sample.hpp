// What the values in a table's first rows show about its columns.
#pragma once

#include "tuner/exchange/csv/csv_table.hpp"

namespace crosstune::exchange {

/// `n/a`, `NaN` and the like, which stand where there is no figure.
bool marks_a_gap(std::string_view cell);

/// `Total`, `Mean` and the like.
bool marks_a_summary(std::string_view cell);

struct ColumnSample {
    /// One for each row; empty where it has nothing, or a mark for that.
    std::vector<std::string_view> cells;
    std::vector<std::optional<double>> numbers;
    std::size_t filled = 0;
    std::size_t distinct = 0;
    /// Most cells are numbers, with or without a unit, or lists of them, or say that a trial
    /// failed.
    bool has_figures = false;
    /// It has numbers, and nothing else.
    bool is_numeric = false;
    bool has_fractions = false;
    /// Most numbers have three digits or more and a fraction, and are not such as 0.125.
    bool has_long_fractions = false;
    /// The least of the numbers, if most are whole and not round; else 0.
    double uneven_from = 0;
    /// Most numbers are above 100 and no multiple of 32, which few settings are.
    bool has_large_numbers = false;

    /// Few values occur twice.
    [[nodiscard]] bool is_mostly_distinct() const { return 4 * distinct > 3 * filled; }
    /// Three numbers in four are above the one before, as are a clock's over several runs.
    [[nodiscard]] bool rises() const;
    /// It goes up in steps of 1 through ten rows or more.
    [[nodiscard]] bool counts_rows() const;
};

class CsvSample {
public:
    /// The table must outlive it.
    explicit CsvSample(const CsvTable& table);

    const ColumnSample& operator[](std::size_t column) const { return columns_[column]; }

    /// For each row, the first row that agrees with it in all of some columns.
    using Groups = std::vector<std::size_t>;
    [[nodiscard]] Groups groups_by(const std::vector<std::size_t>& columns) const;

    /// Whether two rows of one group differ in the column.
    [[nodiscard]] bool splits(const Groups& groups, std::size_t column) const;

    /// Whether in every group the column is a multiple of the other one or of its reciprocal, as
    /// a rate or a speed-up is of the time.
    [[nodiscard]] bool follows(const Groups& groups, std::size_t column, std::size_t other) const;

private:
    std::vector<ColumnSample> columns_;
    std::size_t rows_ = 0;
};

} // namespace crosstune::exchange
