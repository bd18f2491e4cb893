#include "clients/translator/syntax/block.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

const Node& enclosing_function(const File& file, const HashLine& directive, const Node& statement) {
    if (statement.inside({CXCursor_FunctionTemplate, CXCursor_ClassTemplate,
                          CXCursor_ClassTemplatePartialSpecialization, CXCursor_LambdaExpr})) {
        file.source.refuse(directive.begin, "the directive is in a template or a lambda, where the "
                                            "array's uses cannot be checked; move the block into "
                                            "a plain function");
    }
    const Node* function = &statement;
    while (!clang_isDeclaration(function->kind()) || !function->entity().is_function()) {
        if ((function = function->parent) == nullptr) {
            file.source.refuse(directive.begin, "the directive is outside any function");
        }
    }
    const CXCursor owner = clang_getCursorSemanticParent(function->cursor);
    if (owner.kind == CXCursor_ClassTemplate ||
        owner.kind == CXCursor_ClassTemplatePartialSpecialization) {
        file.source.refuse(directive.begin, "the directive is in a member of a class template");
    }
    return *function;
}

/// The code that is added before and after the block must be compiled together or not at all.
void check_conditionals(const File& file, const Block& block) {
    const char* const reason = "the directive and the end of its block are under different #if "
                               "branches";
    int depth = 0;
    for (const HashLine& line : file.source.lines_in(block)) {
        if ((depth += line.nesting()) < 0 || (depth == 0 && line.starts_branch())) {
            file.source.refuse(line.begin, reason);
        }
        if (line.starts_with({"include"}) && !file.is_dead(line.begin)) {
            file.source.refuse(line.begin, "code that the block includes cannot be rewritten");
        }
    }
    if (depth != 0) {
        file.source.refuse(block.directive->begin, reason);
    }
}

void check_dormant_code(const File& file, const Block& block) {
    for (const Tokens tokens : file.dormant_code(block)) {
        int braces = 0;
        for (const Token& token : tokens) {
            const std::initializer_list<std::string_view> jumps{
                "return", "goto", "break", "continue", "case", "default", "throw", "co_return"};
            braces += static_cast<int>(token == "{") - static_cast<int>(token == "}");
            if (is_one_of(token.text, jumps) || file.macros.can_yield(token.text, jumps)) {
                file.source.refuse(token.begin, "this may jump out of the block, in code that #if "
                                                "skips and that cannot be checked");
            }
        }
        if (braces != 0 || tokens[0].begin < block.statement->begin) {
            file.source.refuse(tokens[0].begin, "where the block starts or ends depends on #if");
        }
    }
}

/// The statement that a jump goes to, or that a `case` is reached from.
const Node* other_end(const Node& jump) {
    switch (jump.kind()) {
    case CXCursor_BreakStmt:
        return jump.inside({CXCursor_ForStmt, CXCursor_WhileStmt, CXCursor_DoStmt,
                            CXCursor_CXXForRangeStmt, CXCursor_SwitchStmt});
    case CXCursor_ContinueStmt:
        return jump.inside(
            {CXCursor_ForStmt, CXCursor_WhileStmt, CXCursor_DoStmt, CXCursor_CXXForRangeStmt});
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt: return jump.inside({CXCursor_SwitchStmt});
    case CXCursor_ReturnStmt:
        return jump.inside({CXCursor_LambdaExpr, CXCursor_CXXMethod, CXCursor_FunctionDecl});
    case CXCursor_CXXThrowExpr: return jump.inside({CXCursor_CXXTryStmt});
    case CXCursor_IndirectGotoStmt: return nullptr;
    default: return &jump;
    }
}

void check_jumps(const File& file, const Block& block) {
    const std::string out = "this jumps out of the block, past the code that copies back and frees";
    const std::string in = "this jumps into the block, past the code that makes the copy";
    for (const Node* node : block.nodes) {
        const Node* other = other_end(*node);
        if (other == nullptr || !other->is_within(*block.statement)) {
            file.source.refuse(node->begin,
                               node->is({CXCursor_CaseStmt, CXCursor_DefaultStmt}) ? in : out);
        }
    }
    for (const Node* node : block.function->all()) {
        if (node->kind() == CXCursor_LabelRef) {
            const bool from_inside = node->is_within(*block.statement);
            const Node label{{}, clang_getCursorReferenced(node->cursor), nullptr, {}};
            if (from_inside != block.holds(label.name_offset())) {
                file.source.refuse(node->parent->begin, from_inside ? out : in);
            }
        }
    }
    for (const Token& token : file.source.code_in(block)) {
        const bool may_jump = file.macros.has_several_definitions(token.text) &&
                              file.macros.can_yield(token.text, {"return", "goto"});
        if ((may_jump || is_one_of(token.text, {"co_return", "co_await", "co_yield"})) &&
            !file.is_dead(token.begin)) {
            file.source.refuse(token.begin, out);
        }
    }
}

} // namespace

bool File::is_dead(std::size_t offset) const {
    return std::ranges::any_of(syntax.skipped(), [&](const Range& range) {
        const auto lines = source.lines_in({range.begin, offset});
        return range.holds(offset) && !lines.empty() && lines[0].tokens.size() == 2 &&
               lines[0].starts_with({"if", "0"}) &&
               std::ranges::none_of(lines, [](const auto& l) { return l.starts_with({"elif"}); });
    });
}

std::vector<Tokens> File::dormant_code(Range range) const {
    std::vector<Tokens> found;
    for (const Range& skipped : syntax.skipped()) {
        const Tokens tokens = source.code_in(skipped);
        if (range.holds(skipped.begin) && !tokens.empty() && !is_dead(tokens.back().begin)) {
            found.push_back(tokens);
        }
    }
    return found;
}

std::pair<std::string, std::string> File::lines_around(Range range, std::size_t offset) const {
    std::pair<std::string, std::string> lines;
    int depth = 0;
    for (const HashLine& line : source.lines_in(range)) {
        if ((depth += line.nesting()) < 0 || (depth == 0 && line.starts_branch())) {
            return {};
        }
        if (line.starts_branch() || line.nesting() != 0) {
            (line.begin < offset ? lines.first : lines.second) += "#" + spell(line.tokens) + "\n";
        }
    }
    return depth == 0 ? lines : std::pair<std::string, std::string>();
}

Block find_block(const File& file, const HashLine& directive) {
    const Node* statement = file.syntax.statement_after(directive);
    if (statement == nullptr || statement->is({CXCursor_DeclStmt, CXCursor_VarDecl})) {
        file.source.refuse(directive.begin,
                           "the directive must come before a block or a statement in a function");
    }
    const auto& siblings = statement->parent->children;
    const auto after = std::ranges::find(siblings, statement) + 1;
    if (after != siblings.end() && (*after)->begin < statement->end) {
        file.source.refuse(statement->begin, "the block ends inside a macro; put braces round it");
    }
    // The extent of an expression leaves out its semicolon.
    const Tokens rest = file.source.code_from(statement->end);
    const bool open = statement->kind() != CXCursor_CompoundStmt && !rest.empty() && rest[0] == ";";
    const Block block{{directive.end, open ? rest[0].end : statement->end},
                      &directive,
                      statement,
                      &enclosing_function(file, directive, *statement),
                      statement->all()};
    check_conditionals(file, block);
    check_dormant_code(file, block);
    check_jumps(file, block);
    return block;
}

} // namespace crosstune::translator
