// Text and tables that can go to a terminal, to Markdown or to HTML.
#pragma once

#include "clients/cli/output/terminal.hpp"
#include "tuner/figures/figures.hpp"

#include <optional>
#include <vector>

namespace crosstune::cli {

/// Text, and perhaps a background colour.
struct TableCell {
    TableCell(std::string content,
              std::optional<int> background = std::nullopt) // NOLINT(*-explicit-*)
        : text(std::move(content)), colour(background) {}
    TableCell(const char* content) : text(content) {} // NOLINT(*-explicit-*)

    std::string text;
    /// From the 256-colour palette; used only on a terminal, and unless NO_COLOR is set.
    std::optional<int> colour;
};
using TableRow = std::vector<TableCell>;

/// Headings, paragraphs and tables, in order. Every table that a command prints is in one.
struct Document {
    struct Block {
        std::string text;
        /// 1 to 3 for a heading.
        int heading = 0;
        /// The first row is the table's heading.
        std::vector<TableRow> table;
        bool has_bars = false;
        std::optional<figures::Figure> figure;
    };

    /// Each line of the text stays a line.
    void paragraph(const std::string& text);
    void heading(int level, const std::string& text);
    void table(std::vector<TableRow> rows);
    /// A table whose numbers, which are shares of 1, are drawn as bars too.
    void bars(std::vector<TableRow> rows);
    /// A terminal does not show it.
    void figure(figures::Figure figure);
    void append(const Document& other);

    std::vector<Block> blocks;
};

/// The first row is the table's heading.
Document table_document(std::vector<TableRow> rows);

/// To standard output.
void print(const Document& document);
/// After a blank line. A table with nothing under its heading is left out.
void print_further_table(const std::vector<TableRow>& rows);

/// With aligned columns, and without the control characters that the text may hold.
std::string to_terminal(const Document& document, bool coloured);
/// Figures are links to their files in the folder, and are left out if there is none.
std::string to_markdown(const Document& document, const std::string& figure_folder = "");
/// One page, with no script, that loads nothing.
std::string to_html(const Document& document);

} // namespace crosstune::cli
