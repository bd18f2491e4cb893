#include "clients/cli/output/document.hpp"

#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

namespace crosstune::cli {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h2 { border-bottom: 1px solid #8886; margin-top: 2.5rem; }
p { white-space: pre-wrap; }
div { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .5rem 0; }
th, td { border: 1px solid #8886; padding: .25rem .6rem; text-align: left; }
td[style] { color: #000; text-align: center; }
.bars th, .bars td { border: 0; padding: .1rem .6rem; white-space: nowrap; }
figure { margin: 1rem 0; overflow-x: auto; }
td svg { vertical-align: middle; margin-right: .5rem; }
:root { color-scheme: light dark; }
)";

using figures::markup_text;

std::string markdown_text(const std::string& text, std::string_view line_break) {
    std::string escaped;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto in_word = [&](std::size_t at) {
            return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
        };
        const bool markup = contains(std::string_view("\\`*[]<>|&#~!"), text[i]) ||
                            (text[i] == '_' && !(in_word(i - 1) && in_word(i + 1)));
        escaped +=
            text[i] == '\n' ? std::string(line_break) : (markup ? "\\" : "") + text.substr(i, 1);
    }
    return escaped;
}

/// A colour from the 6x6x6 cube of the terminal's palette.
std::string css_colour(int palette) {
    constexpr std::array levels{0, 95, 135, 175, 215, 255};
    const int cube = palette - 16;
    return fmt::format("#{:02x}{:02x}{:02x}", levels.at(cube / 36), levels.at(cube / 6 % 6),
                       levels.at(cube % 6));
}

/// Bars end here, so that one that passes 1 shows it.
constexpr double longest_bar = 1.25;

std::optional<double> bar_length(const Document::Block& block, const TableRow& row,
                                 const TableCell& cell) {
    const bool is_label = &row == &block.table.front() || &cell == &row.front();
    const auto share = block.has_bars && !is_label ? parse_real(trim(cell.text)) : std::nullopt;
    return share ? std::optional(std::clamp(*share, 0.0, longest_bar)) : std::nullopt;
}

/// The grey track behind it ends at 1.
std::string html_bar(double length) {
    constexpr double pixels = 160;
    return fmt::format(R"(<svg width="{}" height="12" aria-hidden="true">)"
                       R"(<rect width="{}" height="12" fill="#8883"/>)"
                       R"(<rect width="{:.0f}" height="12" fill="#3d85c6"/></svg>)",
                       pixels * longest_bar, pixels, pixels * length);
}

std::string html_table(const Document::Block& block) {
    const std::vector<TableRow>& rows = block.table;
    std::string html = block.has_bars ? "<div><table class=\"bars\">\n" : "<div><table>\n";
    for (const TableRow& row : rows) {
        html += "<tr>";
        for (const TableCell& cell : row) {
            const auto bar = bar_length(block, row, cell);
            html += fmt::format(
                "<{0}{1}>{2}{3}</{0}>", &row == &rows.front() ? "th" : "td",
                cell.colour ? " style=\"background:" + css_colour(*cell.colour) + "\"" : "",
                bar ? html_bar(*bar) : "", markup_text(trim(cell.text)));
        }
        html += "</tr>\n";
    }
    return html + "</table></div>\n";
}

std::string markdown_table(const Document::Block& block) {
    const std::vector<TableRow>& rows = block.table;
    std::string text;
    const std::size_t columns = rows.front().size();
    for (const TableRow& row : rows) {
        for (std::size_t i = 0; i < columns; ++i) {
            text += "| " + (i < row.size() ? markdown_text(trim(row[i].text), " ") : "") + " ";
            if (const auto bar = i < row.size() ? bar_length(block, row, row[i]) : std::nullopt) {
                text += join(std::vector<std::string>(std::lround(*bar * 10), "\u2588"), "") + " ";
            }
        }
        text += &row == &rows.front()
                    ? "|\n|" + join(std::vector<std::string>(columns, "---"), "|") + "|\n"
                    : "|\n";
    }
    return text;
}

/// Counts characters, not UTF-8's continuation bytes.
std::size_t width_of(const std::string& text) {
    return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

std::string terminal_table(const std::vector<TableRow>& rows, bool coloured) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const TableRow& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths.at(i) = std::max(widths.at(i), width_of(row[i].text));
        }
    }
    std::string lines;
    for (const TableRow& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string text =
                printable(row[i].text) + std::string(widths[i] - width_of(row[i].text), ' ');
            const std::optional<int> colour = coloured ? row[i].colour : std::nullopt;
            line += (colour ? fmt::format("\x1b[38;5;16;48;5;{}m{}\x1b[0m", *colour, text) : text) +
                    "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        lines += coloured && &row == &rows.front() ? "\x1b[1m" + line + "\x1b[0m\n" : line + "\n";
    }
    return lines;
}

} // namespace

void Document::paragraph(const std::string& text) {
    if (!text.empty()) {
        blocks.push_back({.text = text});
    }
}

void Document::heading(int level, const std::string& text) { blocks.push_back({text, level}); }
void Document::table(std::vector<TableRow> rows) { blocks.push_back({.table = std::move(rows)}); }
void Document::bars(std::vector<TableRow> rows) {
    blocks.push_back({.table = std::move(rows), .has_bars = true});
}

void Document::figure(figures::Figure figure) {
    // Titles that differ only in case or punctuation would give two files one name.
    const auto is_taken = [&](const Block& block) {
        return block.figure && block.figure->file_name() == figure.file_name();
    };
    const std::string title = figure.title;
    for (int number = 2; std::ranges::any_of(blocks, is_taken); ++number) {
        figure.title = fmt::format("({}) {}", number, title);
    }
    blocks.push_back({.figure = std::move(figure)});
}

void Document::append(const Document& other) {
    blocks.insert(blocks.end(), other.blocks.begin(), other.blocks.end());
}

Document table_document(std::vector<TableRow> rows) { return {{{.table = std::move(rows)}}}; }

void print(const Document& document) { write_out(to_terminal(document, shows_colour())); }

void print_further_table(const std::vector<TableRow>& rows) {
    if (rows.size() > 1) {
        print();
        print(table_document(rows));
    }
}

std::string to_terminal(const Document& document, bool coloured) {
    std::vector<std::string> parts;
    for (const Document::Block& block : document.blocks) {
        if (!block.figure) {
            parts.push_back(block.table.empty() ? printable(block.text) + "\n"
                                                : terminal_table(block.table, coloured));
        }
    }
    return join(parts, "\n");
}

std::string to_markdown(const Document& document, const std::string& figure_folder) {
    std::vector<std::string> parts;
    for (const Document::Block& block : document.blocks) {
        if (block.figure) {
            if (!figure_folder.empty()) {
                parts.push_back(
                    fmt::format("![{}](<{}/{}>)\n", markdown_text(block.figure->title, " "),
                                markdown_text(figure_folder, " "), block.figure->file_name()));
            }
            continue;
        }
        parts.push_back(!block.table.empty() ? markdown_table(block)
                        : block.heading > 0  ? std::string(block.heading, '#') + " " +
                                                  markdown_text(block.text, " ") + "\n"
                                            : markdown_text(block.text, "  \n") + "\n");
    }
    return join(parts, "\n");
}

std::string to_html(const Document& document) {
    std::string html = fmt::format("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                                   "<meta name=\"viewport\" content=\"width=device-width\">\n"
                                   "<title>{}</title>\n<style>{}</style>\n",
                                   markup_text(document.blocks.at(0).text), style);
    for (const Document::Block& block : document.blocks) {
        const std::string tag = block.heading > 0 ? fmt::format("h{}", block.heading) : "p";
        html += block.figure ? "<figure>" + block.figure->svg + "</figure>\n"
                : block.table.empty()
                    ? fmt::format("<{0}>{1}</{0}>\n", tag, markup_text(block.text))
                    : html_table(block);
    }
    return html + "</html>\n";
}

} // namespace crosstune::cli
