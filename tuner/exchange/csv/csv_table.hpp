// CSV as people and spreadsheets save it, read a row at a time in bounded memory.
#pragma once

#include "tuner/exchange/csv/csv_number.hpp"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace crosstune::exchange {

constexpr std::size_t most_csv_row_bytes = 1 << 20;
constexpr std::size_t most_csv_columns = 4096;
/// The separator, the header and the decimal mark are judged from this many rows at the start.
constexpr std::size_t csv_sample_rows = 1000;

struct CsvRow {
    /// Where the row starts, from 1.
    std::size_t line = 0;
    /// As many as the header has, as `plain_text` gives them, without their quotes or the padding
    /// outside these.
    std::vector<std::string> cells;
    /// How many cells the file spells out, which is fewer if the row stops early.
    std::size_t written = 0;
};

/// Reads UTF-8 with commas, semicolons or tabs. Passes over a byte-order mark, a `sep=` line,
/// titles, empty rows, empty columns on the right, and the header where it is repeated.
/// Faults are InputError, naming the file, the line and the column.
class CsvTable {
public:
    /// Fills the buffer with up to that many bytes and says how many; 0 at the end.
    using Source = std::function<std::size_t(char*, std::size_t)>;
    /// Is given a row's cells in lower case.
    using HeaderTest = std::function<bool(const std::vector<std::string>&)>;

    /// The header is the first row that passes `is_header`; failing that, the first that is as
    /// wide as most rows are.
    CsvTable(std::string file_name, Source source, const HeaderTest& is_header = {});

    [[nodiscard]] const std::string& file_name() const { return file_name_; }
    [[nodiscard]] const CsvRow& header() const { return header_; }

    /// The rows that the layout was judged from, each without its empty cells on the right.
    /// `next` gives them too.
    using Cells = std::vector<std::string>;
    [[nodiscard]] const std::vector<Cells>& first_rows() const { return first_rows_; }

    /// The column headed by the earliest of `names` that heads any, as `csv_key` compares them.
    /// Throws if it heads two.
    [[nodiscard]] std::optional<std::size_t> column(const std::vector<std::string>& names) const;

    /// False at the end. Throws for a row with text beyond the header's last column.
    bool next(CsvRow& row);

    /// Throws unless the cell is a finite number, and for one such as `1,234` when the other
    /// numbers do not show what its mark means.
    [[nodiscard]] double number(const CsvRow& row, std::size_t column) const;

    /// What `number` gives for such a cell in that column; nothing where it throws.
    [[nodiscard]] std::optional<double> reading(std::string_view cell, std::size_t column) const;

    /// `times.csv: line 3, column 2 (time)`
    [[nodiscard]] std::string place(std::size_t line, std::size_t column) const;
    [[noreturn]] void refuse(const CsvRow& row, std::size_t column, const std::string& why) const;
    /// For a fault of the header as a whole.
    [[noreturn]] void refuse_header(const std::string& why) const;

private:
    /// Those of the numbers that can be read in only one way.
    using DecimalMarks = std::set<char>;

    void refill();
    bool read_row(CsvRow& row);
    void read_preamble();
    void note_marks(const CsvRow& row);
    [[nodiscard]] char decimal_mark_for(std::size_t column, char mark) const;

    std::string file_name_;
    Source source_;
    std::string buffer_;
    std::size_t position_ = 0;
    std::size_t line_ = 1;
    bool source_ended_ = false;
    char separator_ = 0;
    CsvRow header_;
    std::vector<Cells> first_rows_;
    std::vector<DecimalMarks> column_marks_;
    DecimalMarks file_marks_;
};

/// A heading as `name_key` gives it, with single spaces for any run of spaces, `_` and `-`.
std::string csv_key(std::string_view heading);

/// A cell to write, quoted if need be. Text that a spreadsheet would take for a formula gets an
/// apostrophe in front; a number keeps its sign.
std::string csv_cell(std::string_view text);

/// The text that `csv_cell` was given, from the cell that CsvTable read.
std::string csv_text(std::string_view cell);

} // namespace crosstune::exchange
