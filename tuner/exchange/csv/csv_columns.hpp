// Decides what each column of a results table holds, from its heading and its first rows.
#pragma once

#include "tuner/exchange/column_choices.hpp"
#include "tuner/exchange/csv/csv_sample.hpp"
#include "tuner/exchange/headings.hpp"

namespace crosstune::exchange {

struct CsvColumn : Heading {
    std::size_t index = 0;
    /// As the file has it.
    std::string heading;
    /// Until then, `role` is only what the heading suggests.
    bool is_settled = false;

    void settle(ColumnRole settled) {
        role = settled;
        is_settled = true;
    }
};

/// A table's columns while their roles are being found.
struct CsvColumns {
    const CsvTable& table;
    CsvSample sample;
    std::vector<CsvColumn> all;
    /// crosstune wrote it, so its values are as they were stored and its parameters are known.
    bool is_export = false;

    /// The settled columns with any of these roles.
    [[nodiscard]] std::vector<std::size_t> with(std::initializer_list<ColumnRole> roles) const;
    /// The settled column whose role passes the test, or null.
    [[nodiscard]] const CsvColumn* find(bool (*has_role)(ColumnRole)) const;
    /// The columns that are not settled and suggest this.
    std::vector<CsvColumn*> open(Suggestion suggestion);
    /// Rows of one kernel, problem and platform.
    [[nodiscard]] CsvSample::Groups series() const;

    /// Refuses the file with a question about its header. Throws InputError.
    [[noreturn]] void ask(const std::string& question) const { table.refuse_header(question); }
};

/// Every column is settled, and one is the time or the objective. The time's role names its unit,
/// unless there is a `unit` column. Throws InputError, with a question where it cannot tell.
CsvColumns find_columns(const CsvTable& table, const ColumnChoices& choices);

/// The steps of `find_columns`, in their order: what says where and how a row ran; the time and
/// the objective; and which of the others are parameters.
void settle_labels(CsvColumns& columns);
void settle_figures(CsvColumns& columns);
void settle_parameters(CsvColumns& columns);

std::vector<std::string> headings_of(const std::vector<CsvColumn*>& columns);

} // namespace crosstune::exchange
