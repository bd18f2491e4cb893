#include "system/random.hpp"
#include "system/text.hpp"
#include "tests/schema/refusal.hpp"
#include "tuner/exchange/csv/csv_table.hpp"

#include <algorithm>

using namespace crosstune;

namespace {

using Rows = std::vector<std::vector<std::string>>;

/// Hands the text over a few bytes at a time, as a pipe may.
exchange::CsvTable table_of(std::string text,
                            const exchange::CsvTable::HeaderTest& is_header = {}) {
    return {"t.csv",
            [text = std::move(text), at = std::size_t{0}](char* bytes, std::size_t size) mutable {
                const std::size_t count = text.copy(bytes, std::min<std::size_t>(size, 7), at);
                at += count;
                return count;
            },
            is_header};
}

/// The header, then the rows.
Rows rows_of(const std::string& text) {
    exchange::CsvTable table = table_of(text);
    Rows rows{table.header().cells};
    for (exchange::CsvRow row; table.next(row);) {
        rows.push_back(row.cells);
    }
    return rows;
}

/// The second cell of the first row.
double first_number(const std::string& text) {
    exchange::CsvTable table = table_of(text);
    exchange::CsvRow row;
    table.next(row);
    return table.number(row, 1);
}

} // namespace

TEST_CASE("a table reads the same however it was saved") {
    const Rows clean{{"a", "b", "c"}, {"x", "y", "1"}, {"z", "", "2"}};
    for (const std::string text : {
             "a,b,c\nx,y,1\nz,,2",
             "a;b;c\r\nx;y;1\r\nz;;2\r\n",
             "a\tb\tc\rx\ty\t1\rz\t\t2\r",
             "\xEF\xBB\xBFsep=;\r\na;b;c\r\nx;y;1\r\nz;;2\r\n",
             "sep=|\na|b|c\nx|y|1\nz||2\n",
             "Results, May\n\na,b,c\nx,y,1\nz,,2\n",
             "Results, May\nBy us, for you\na;b;c\nx;y;1\nz;;2\n",
             "Results,,,,\n,,,,\na,b,c,,\nx,y,1,,\n,,,,\n\nz,,2,,\n",
             "# one, two, three\na,b,c\nx,y,1\na,b,c\nz,,2\n",
             " a , b,  \"c\" \n\"x\",\"y\",\"1\"\nz,\"\",  2 \n",
         }) {
        CAPTURE(text);
        CHECK(rows_of(text) == clean);
    }
    CHECK(rows_of("a,b\nx=1;y=2,3\nx=2;y=2,4\n")[1][0] == "x=1;y=2");
    CHECK(rows_of("a;b\nx;1,5\ny;2,5\n")[1][1] == "1,5");
}

TEST_CASE("rows know their lines") {
    exchange::CsvTable table =
        table_of("Title\r\na,b\r\n\"two\r\n\"\"lines\"\"\",1\r\n\r\nshort\r\n");
    CHECK(table.header().line == 2);
    exchange::CsvRow row;
    REQUIRE(table.next(row));
    CHECK(row.line == 3);
    CHECK(row.cells[0] == "two\r\n\"lines\"");
    REQUIRE(table.next(row));
    CHECK(row.line == 6);
    CHECK(row.written == 1);
    CHECK(row.cells.size() == 2);
    CHECK_FALSE(table.next(row));
}

TEST_CASE("headings match in any case, and a caller can tell the header from a wide title") {
    const exchange::CsvTable table =
        table_of("one,two,three\nTIME,Settings From,Time\n1,2,3\n",
                 [](const auto& cells) { return contains(cells, "time"); });
    CHECK(table.column({"source", "settings_from"}) == 1);
    CHECK_FALSE(table.column({"one"}));
    CHECK_REFUSED(table.column({"time"}), "line 2, column 3 (Time): column 1 has the same heading");
}

TEST_CASE("numbers have their value or are refused") {
    CHECK(first_number("a;b\nx;1,5\n") == 1.5);
    CHECK(first_number("a;b\nx;0,125\n") == 0.125);
    CHECK(first_number("a;b\nx;1.234,5\n") == 1234.5);
    CHECK(first_number("a;b\nx;1\u202f234,5\n") == 1234.5);
    CHECK(first_number("a;b\nx;1'234.5\n") == 1234.5);
    CHECK(first_number("a;b\nx;\u22122,05E+11\n") == -2.05e11);
    CHECK(first_number("a,b\nx,\"1,234,567\"\n") == 1234567);
    CHECK(first_number("a,b\nx,1.234\n") == 1.234);
    CHECK(first_number("a;b\nx;1.234\ny;2,5\n") == 1234);
    CHECK(first_number("a;b\nx;1.234\ny;2.5\n") == 1.234);
    CHECK(first_number("a;b;c\nx;1,234;2,5\n") == 1.234);
    for (const std::string text : {"a;b\nx;1.234\n", "a,b\nx,\"1,234\"\n", "a;b;c\nx;1,234;11.8\n",
                                   "a;b\nx;1,234\ny;1,5\nz;1.5\n"}) {
        CAPTURE(text);
        CHECK_REFUSED(first_number(text), "is ambiguous");
    }
    for (const std::string cell :
         {"", ".", "NaN", "inf", "1e999", "1,2,3", "12 34", "--1", "3 s"}) {
        CHECK_REFUSED(first_number("a;b\nx;" + cell + "\n"),
                      "t.csv: line 2, column 2 (b): \"" + cell + "\" is not a finite number");
    }
}

TEST_CASE("a broken table is refused by line and column") {
    CHECK_REFUSED(rows_of(""), "t.csv: the file is empty");
    CHECK_REFUSED(rows_of("\n \n"), "t.csv: the file is empty");
    CHECK_REFUSED(rows_of("a,b\nx,1\ny,\"2\nz,3\n"), "line 3, column 2 (b): this cell's opening");
    CHECK_REFUSED(rows_of("a,b\nx,1\n\"y\"z,2\n"), "line 3, column 1 (a): text follows");
    CHECK_REFUSED(rows_of("a,b\nx,1\ny,1,5\n"), "line 3, column 3: \"5\" lies beyond");
    CHECK_REFUSED(rows_of(std::string("\xFF\xFE,\0b\0", 6)), "save it as CSV UTF-8");
    CHECK_REFUSED(rows_of("a,b\nx,1\n" + std::string(exchange::most_csv_columns, ',') + "x\n"),
                  "at most 4096 columns");
    const auto endless = [](char* bytes, std::size_t size) {
        std::fill_n(bytes, size, 'x');
        return size;
    };
    CHECK_REFUSED(exchange::CsvTable("t.csv", endless),
                  "line 1, column 1: a row may have at most 1 MiB");
}

TEST_CASE("a table longer than the buffer loses no row") {
    constexpr std::size_t count = 50'000;
    std::string text = "index,text\r\n";
    for (std::size_t i = 0; i < count; ++i) {
        text += std::to_string(i) + ",\"" + std::string(i % 200, 'x') + "\"\r\n";
    }
    exchange::CsvTable table = table_of(text);
    std::size_t right = 0;
    for (exchange::CsvRow row; table.next(row);) {
        right += row.line == right + 2 && row.cells[0] == std::to_string(right) ? 1 : 0;
    }
    CHECK(right == count);
}

TEST_CASE("a written cell is never a formula, and reads back as it was") {
    CHECK(exchange::csv_cell("=1+1") == "'=1+1");
    CHECK(exchange::csv_cell("@a") == "'@a");
    CHECK(exchange::csv_cell("-O3") == "'-O3");
    CHECK(exchange::csv_cell("-1+2") == "'-1+2");
    CHECK(exchange::csv_cell("-inf") == "'-inf");
    CHECK(exchange::csv_cell("-1.5e-3") == "-1.5e-3");
    CHECK(exchange::csv_cell("a;\"b\"") == "\"a;\"\"b\"\"\"");
    Random random(1);
    constexpr std::string_view letters = "=+-@'\" \t\r\n,;1a";
    for (int trial = 0; trial < 300; ++trial) {
        std::string text;
        for (std::uint64_t length = random.below(5); length > 0; --length) {
            text += letters[random.below(letters.size())];
        }
        CAPTURE(text);
        CHECK(exchange::csv_text(
                  rows_of("sep=,\na,b\n" + exchange::csv_cell(text) + ",1\n").at(1).at(0)) == text);
    }
}
