#include "clients/cli/output/document.hpp"

#include <doctest/doctest.h>

using namespace crosstune;

namespace {

cli::Document paragraph_of(const std::string& text) {
    cli::Document document;
    document.paragraph(text);
    return document;
}

} // namespace

TEST_CASE("a table's columns are aligned by characters, with no spaces at the ends of lines") {
    const cli::Document table =
        cli::table_document({{"unit", "n", "note"}, {"µs", "100", ""}, {"s"}});
    CHECK(cli::to_terminal(table, false) == "unit  n    note\nµs    100\ns\n");
}

TEST_CASE("a table is coloured only when that is asked for") {
    const cli::Document table = cli::table_document({{"a"}, {cli::TableCell("b", 46)}});
    CHECK(cli::to_terminal(table, false) == "a\nb\n");
    CHECK(cli::to_terminal(table, true) == "\x1b[1ma\x1b[0m\n\x1b[38;5;16;48;5;46mb\x1b[0m\n");
}

TEST_CASE("control characters in a document never reach the terminal") {
    cli::Document document = paragraph_of("a\x1b[2J\r\x7f\tb\nc");
    document.table({{"\x1b]0;title\a"}});
    CHECK(cli::to_terminal(document, false) == "a?[2J??\tb\nc\n\n?]0;title?\n");
}

TEST_CASE("an empty paragraph leaves no gap") {
    cli::Document document = paragraph_of("a");
    document.paragraph("");
    document.append(paragraph_of("b"));
    CHECK(cli::to_terminal(document, false) == "a\n\nb\n");
}

TEST_CASE("Markdown escapes markup, but not an underscore within a name") {
    CHECK(cli::to_markdown(paragraph_of("![a](b) <i> `c` _d_ tile_x")) ==
          "\\!\\[a\\](b) \\<i\\> \\`c\\` \\_d\\_ tile_x\n");
    CHECK(cli::to_markdown(paragraph_of("a\n# b")) == "a  \n\\# b\n");
}

TEST_CASE("a Markdown cell cannot end its column or its row") {
    CHECK(cli::to_markdown(cli::table_document({{"a", "b"}, {"x|y\nz"}})) ==
          "| a | b |\n|---|---|\n| x\\|y z |  |\n");
}

TEST_CASE("HTML escapes the title, headings and cells") {
    cli::Document document;
    document.heading(1, "</title><script>");
    document.table({{"a&b"}, {cli::TableCell("\"'", 196)}});
    const std::string html = cli::to_html(document);
    CHECK(html.find("<script>") == std::string::npos);
    CHECK(html.find("<h1>&#60;/title&#62;&#60;script&#62;</h1>") != std::string::npos);
    CHECK(html.find("<th>a&#38;b</th>") != std::string::npos);
    CHECK(html.find(R"(<td style="background:#ff0000">&#34;&#39;</td>)") != std::string::npos);
}

TEST_CASE("bars are drawn for numbers that are not labels") {
    cli::Document document;
    document.bars({{"a", "1"}, {"1", "0.2"}, {"b", "failed"}});
    CHECK(cli::to_markdown(document) == "| a | 1 |\n|---|---|\n| 1 | 0.2 ██ |\n| b | failed |\n");
}

TEST_CASE("a shell word is quoted only if it needs to be") {
    CHECK(cli::shell_word("blur@1a2b/n=1,m=2") == "blur@1a2b/n=1,m=2");
    CHECK(cli::shell_word("") == "''");
    CHECK(cli::shell_word("$HOME *") == "'$HOME *'");
    CHECK(cli::shell_word("it's") == R"('it'\''s')");
}
