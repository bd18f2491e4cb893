#include "clients/translator/rewrite/original.hpp"

#include "clients/translator/directive/directive.hpp"
#include "system/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::translator {
namespace {

/// Cuts an item down to whole rows. Returns whether that left anything out.
bool keep_rows(const File& file, Tokens item, Edits& edits) {
    std::size_t open = 1;
    for (bool is_single = true; is_single && open < item.size() && item[open] == "[";) {
        const std::size_t close = std::min(closing(item, open), item.size() - 1);
        const std::vector<Tokens> parts = split_at(item.subspan(open + 1, close - open - 1), ":");
        is_single = parts.size() == 1 || file.macros.constant(parts[1]) == 1;
        open = close + 1;
    }
    if (open >= item.size() || item[open] != "[") {
        return false;
    }
    edits.replace({item[open].begin, item.back().end}, "");
    return true;
}

/// A section of parts of rows is contiguous in the copy, but compilers reject it for the original.
/// Whole rows take its place, and go to the device first if they are to come back.
void make_contiguous(const File& file, const Construct& construct,
                     const std::vector<std::string>& arrays, Edits& edits) {
    for (const ConstructClause& clause : construct.clauses) {
        const std::vector<Tokens> parts = split_at(clause.arguments, ":");
        bool widened = false;
        for (const Tokens item : split_at(parts.back(), ",")) {
            widened |=
                !item.empty() && contains(arrays, item[0].text) && keep_rows(file, item, edits);
        }
        const Token* from = parts.size() > 1 ? find_name(parts[0], "from") : nullptr;
        if (!widened || construct.has_word({"exit", "update"})) {
            continue;
        }
        if (clause.name->text.ends_with("copyout") && parts.size() == 1) {
            edits.replace(*clause.name, "copy");
        } else if (from != nullptr) {
            edits.replace(*from, "tofrom");
        }
    }
}

} // namespace

bool can_be_repeated(const File& file, const Block& block) {
    const auto keeps_state = [](const Node* node) {
        return node->kind() == CXCursor_VarDecl && node->entity().is_static() &&
               !clang_isConstQualifiedType(node->type()) &&
               clang_Cursor_getStorageClass(node->cursor) != CX_SC_Extern;
    };
    const auto defines = [](const HashLine& line) {
        return line.starts_with({"define"}) || line.starts_with({"undef"});
    };
    return std::ranges::none_of(block.nodes, keeps_state) &&
           std::ranges::none_of(file.source.lines_in(block), defines) &&
           find_name(file.source.code_in(block), "__label__") == nullptr &&
           std::ranges::none_of(file.dormant_code(block),
                                [](Tokens code) { return find_name(code, "static") != nullptr; });
}

std::string declare_labels(const Block& block) {
    std::vector<std::string> labels;
    for (const Node* node : block.nodes) {
        const Node* owner =
            node->inside({CXCursor_LambdaExpr, CXCursor_CXXMethod, CXCursor_StmtExpr});
        if (node->kind() == CXCursor_LabelStmt &&
            (owner == nullptr || !owner->is_within(*block.statement))) {
            labels.push_back(take_string(clang_getCursorSpelling(node->cursor)));
        }
    }
    return labels.empty() ? "" : "    __label__ " + join(labels) + ";\n";
}

std::string original_text(const File& file, const std::vector<Construct>& constructs,
                          const Block& block, std::size_t depth, Edits edits) {
    std::vector<std::string> arrays;
    for (const HashLine& line : file.source.lines_in({block.directive->begin, block.end})) {
        if (is_directive(line) && !file.syntax.is_skipped(line.begin)) {
            for (const Clause& clause : parse_directive(file.source, line)) {
                arrays.push_back(clause.array.text);
            }
            edits.replace(line, "");
        }
    }
    for (const Construct& construct : constructs) {
        if (!block.holds(construct.begin) || !(construct.offloads() || construct.is_data())) {
            continue;
        }
        make_contiguous(file, construct, arrays, edits);
        // Clang tells target regions apart by their lines.
        if (construct.family == "omp" && construct.offloads()) {
            constexpr std::size_t apart = 1'000'000;
            const std::size_t line = apart * depth + file.source.line_of(construct.begin);
            edits.insert(construct.begin, fmt::format("#line {}\n", line));
            edits.insert(construct.line->end,
                         "\n#line " + file.syntax.presumed_line(construct.line->end) + "\n");
        }
    }
    return edits.result(block);
}

} // namespace crosstune::translator
