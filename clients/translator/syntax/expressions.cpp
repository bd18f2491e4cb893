#include "clients/translator/syntax/expressions.hpp"

#include "clients/translator/syntax/types.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool is_implicit(const Node& node) {
    return node.is({CXCursor_ParenExpr, CXCursor_UnexposedExpr}) && node.children.size() == 1;
}

const Node* last_expression(const Node& node) {
    return !node.children.empty() && clang_isExpression(node.children.back()->kind())
               ? node.children.back()
               : nullptr;
}

Range written_range(const Node& node) { return {node.written_begin(), node.written_end()}; }

bool is_balanced(Tokens tokens) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (is_one_of(tokens[i].text, {"(", "[", "{"})) {
            i = closing(tokens, i);
        } else if (is_one_of(tokens[i].text, {")", "]", "}", ","})) {
            return false;
        }
        if (i == tokens.size()) {
            return false;
        }
    }
    return true;
}

} // namespace

std::string operator_of([[maybe_unused]] const File& file, const Node& node) {
    if (!node.is(
            {CXCursor_UnaryOperator, CXCursor_BinaryOperator, CXCursor_CompoundAssignOperator})) {
        return "";
    }
    const bool unary = node.kind() == CXCursor_UnaryOperator;
#if CINDEX_VERSION_MINOR >= 64
    return take_string(
        unary
            ? clang_getUnaryOperatorKindSpelling(clang_getCursorUnaryOperatorKind(node.cursor))
            : clang_getBinaryOperatorKindSpelling(clang_getCursorBinaryOperatorKind(node.cursor)));
#else
    const Range whole = written_range(node);
    const Range first = written_range(*node.children.at(0));
    const Range gap = !unary ? Range{first.end, node.children.at(1)->written_begin()}
                      : whole.begin < first.begin ? Range{whole.begin, first.begin}
                                                  : Range{first.end, whole.end};
    std::string text;
    for (const Token& token : node.begin < node.end ? file.source.code_in(gap) : Tokens()) {
        text += token.text;
    }
    // A comma may separate a macro's arguments.
    const bool is_comma = text == "," && gap.begin >= node.children[0]->end;
    return is_comma || text.find_first_not_of("+-*/%<>=!&|^~") == std::string::npos ? text : "";
#endif
}

const Node* converted_operand(const Node& node) {
    const bool casts = node.is({CXCursor_CStyleCastExpr, CXCursor_CXXStaticCastExpr,
                                CXCursor_CXXReinterpretCastExpr, CXCursor_CXXConstCastExpr,
                                CXCursor_CXXFunctionalCastExpr});
    return casts || is_implicit(node) ? last_expression(node) : nullptr;
}

const Node& without_conversions(const Node& node) {
    const Node* inner = &node;
    while (is_implicit(*inner)) {
        inner = inner->children[0];
    }
    return *inner;
}

const Node& with_conversions(const Node& node) {
    const Node* outer = &node;
    while (outer->parent != nullptr && is_implicit(*outer->parent)) {
        outer = outer->parent;
    }
    return *outer;
}

const Node* base_of(const Node& member) {
    return !member.children.empty() && clang_isExpression(member.children[0]->kind())
               ? member.children[0]
               : nullptr;
}

std::pair<const Node*, const Node*> parts_of_subscript(const Node& subscript) {
    const std::size_t base = is_integer(subscript.children.at(0)->type()) ? 1 : 0;
    return {subscript.children.at(base), subscript.children.at(1 - base)};
}

const Node* initialiser_of(const Node& variable) {
    const CXCursor given = clang_Cursor_getVarDeclInitializer(variable.cursor);
    return clang_Cursor_isNull(given) ? nullptr : last_expression(variable);
}

bool is_dereference(const File& file, const Node& node) {
    const std::string sign = operator_of(file, node);
    return node.kind() == CXCursor_UnaryOperator && is_address(node.children.at(0)->type()) &&
           (sign.empty() ? clang_equalTypes(element_of(node.children[0]->type()), node.type()) != 0
                         : sign == "*");
}

bool is_address_of(const File& file, const Node& node) {
    const std::string sign = operator_of(file, node);
    return node.kind() == CXCursor_UnaryOperator && node.type().kind == CXType_Pointer &&
           (sign.empty() ? clang_equalTypes(element_of(node.type()), node.children[0]->type()) != 0
                         : sign == "&");
}

bool is_array_object(const Node& node) {
    if (!is_array(node.type())) {
        return false;
    }
    if (node.kind() == CXCursor_DeclRefExpr) {
        return !is_pointer(node.entity());
    }
    if (node.kind() == CXCursor_UnaryOperator) {
        return clang_equalTypes(node.type(), node.children.at(0)->type()) == 0;
    }
    return node.is({CXCursor_MemberRefExpr, CXCursor_ArraySubscriptExpr, CXCursor_StringLiteral,
                    CXCursor_CompoundLiteralExpr, CXCursor_CallExpr});
}

bool is_unevaluated(const Node& node) { return node.inside({CXCursor_UnaryExpr}) != nullptr; }

bool only_measures(const Node& node) {
    const std::vector<const Node*> parts = node.all();
    const auto measures = [](const Node* part) { return part->kind() == CXCursor_UnaryExpr; };
    return std::ranges::any_of(parts, measures) &&
           std::ranges::none_of(parts, [](const Node* part) {
               return part->is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) &&
                      !is_unevaluated(*part);
           });
}

bool names_variable(const Node& node) {
    return node.is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) && node.entity().is_variable();
}

bool names_field(const Node& node) {
    return node.kind() == CXCursor_MemberRefExpr && node.entity().kind() == CXCursor_FieldDecl;
}

Tokens written_tokens(const File& file, const Node& node) {
    return node.begin < node.end ? file.source.code_in(written_range(node)) : Tokens();
}

bool lies_in_macro(const File& file, const Node& node) {
    const Tokens tokens = written_tokens(file, node);
    return !tokens.empty() && file.syntax.is_macro(tokens[0].text) &&
           (tokens.size() == 1 || (tokens[1] == "(" && closing(tokens, 1) >= tokens.size() - 1));
}

bool varies_with_options(const File& file, const Node& node) {
    if (node.begin == node.end) {
        return false;
    }
    const std::size_t end = node.written_begin() + (lies_in_macro(file, node) ? 1 : 0);
    return std::ranges::any_of(file.source.code_in({node.begin, end}), [&](const Token& token) {
        return !file.macros.has_one_definition(token.text);
    });
}

bool is_written_out(const File& file, const Node& node) {
    const Tokens tokens = written_tokens(file, node);
    if (tokens.empty() || !is_balanced(tokens) ||
        !file.source.lines_in(written_range(node)).empty()) {
        return false;
    }
    const auto is_macro = [&](const Token& token) { return file.syntax.is_macro(token.text); };
    if (std::ranges::none_of(tokens, is_macro)) {
        return true;
    }
    // Another node that starts or ends among these tokens has its share of a macro there.
    const Range range = written_range(node);
    for (const Node* inner = &with_conversions(node); inner->parent != nullptr;
         inner = inner->parent) {
        for (const Node* sibling : inner->parent->children) {
            const Range other = written_range(*sibling);
            const bool repeats =
                other.begin == range.begin && other.end == range.end && !lies_in_macro(file, node);
            if (sibling != inner && sibling->begin < sibling->end && !repeats &&
                (range.holds(other.begin) || range.holds(other.end - 1))) {
                return false;
            }
        }
        if (!clang_isExpression(inner->parent->kind())) {
            break;
        }
    }
    const Node& around = *with_conversions(node).parent;
    const Range outer = written_range(around);
    const bool shares_start = outer.begin == range.begin && is_macro(tokens[0]) &&
                              !around.is({CXCursor_BinaryOperator, CXCursor_CompoundAssignOperator,
                                          CXCursor_ConditionalOperator});
    return !shares_start && (outer.begin != range.begin || outer.end != range.end);
}

} // namespace crosstune::translator
