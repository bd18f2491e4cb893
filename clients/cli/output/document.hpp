// Text and tables that can go to a terminal, to Markdown or to HTML.
#pragma once

#include "clients/cli/output/terminal.hpp"

namespace crosstune::cli {

struct Document {
    struct Block {
        std::string text;
        /// 1 to 3 for a heading.
        int heading = 0;
        /// The first row is the table's heading.
        std::vector<TableRow> table;
        bool has_bars = false;
    };

    /// Each line of the text stays a line.
    void paragraph(const std::string& text);
    void heading(int level, const std::string& text);
    void table(std::vector<TableRow> rows);
    /// A table whose numbers, which are shares of 1, are drawn as bars too.
    void bars(std::vector<TableRow> rows);
    void append(const Document& other);

    std::vector<Block> blocks;
};

void print(const Document& document);
std::string to_markdown(const Document& document);
/// One page, with no script, that loads nothing.
std::string to_html(const Document& document);

} // namespace crosstune::cli
