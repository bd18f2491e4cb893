#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"
#include "clients/translator/values/values.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool is_unconditional(const File& file, const Node& declaration) {
    int depth = 0;
    for (const HashLine& line : file.source.lines_in({0, declaration.begin})) {
        depth += line.nesting();
    }
    return declaration.begin < declaration.end && depth == 0 &&
           file.source.lines_in(declaration).empty();
}

/// The position of the last of these operators that is outside brackets and has two operands, or 0.
std::size_t last_operator(Tokens tokens, std::initializer_list<std::string_view> operators) {
    std::size_t found = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (is_one_of(tokens[i].text, {"(", "["})) {
            i = closing(tokens, i);
        } else if (i > 0 && is_one_of(tokens[i].text, operators) &&
                   (tokens[i - 1].kind != Token::Kind::symbol || tokens[i - 1] == ")")) {
            found = i;
        }
    }
    return found;
}

} // namespace

std::string canonical_text(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens) {
        // Such operators as << are several tokens here.
        const bool continues = !text.empty() && (&token - 1)->end == token.begin &&
                               is_one_of(token.text, {"<", ">", "&", "|"}) &&
                               *(&token - 1) == token.text;
        text += (text.empty() || continues ? "" : " ") + token.text;
    }
    return text;
}

std::optional<Entity> Values::meaning_of(const std::string& name) const {
    const auto found = file_.syntax.look_up(name, block_.directive->begin);
    const CXCursor owner = clang_getCursorSemanticParent(block_.function->cursor);
    const bool is_local = found && found->is_variable() && !found->is_static();
    // A method that is defined outside its class sees the members first.
    if (!is_local && (owner.kind == CXCursor_StructDecl || owner.kind == CXCursor_ClassDecl)) {
        for (const CXCursor member : children_of(owner)) {
            if (Entity(member).name() == name) {
                return Entity(member);
            }
        }
    }
    return found;
}

std::string Values::spelling_of(Site name) const {
    const Entity entity = name.node->entity();
    if (calls_.creates(entity) || file_.macros.defines(entity.name())) {
        return "";
    }
    if (meaning_of(entity.name()) == entity) {
        return entity.name();
    }
    // What the block reaches in a namespace or a class, the code before it reaches too.
    const Node* declaration = file_.syntax.declaration(entity);
    const bool is_outside = declaration == nullptr || !declaration->is_within(*block_.function);
    const Tokens tokens = written_tokens(file_, *name.node);
    const bool is_plain = name.node->kind() == CXCursor_DeclRefExpr &&
                          name.frame == calls_.block_frame() && is_written_out(file_, *name.node) &&
                          tokens.back() == entity.name() && find_name(tokens, "<") == nullptr;
    const bool adds_names = std::ranges::any_of(block_.nodes, [](const Node* node) {
        return node->is({CXCursor_UsingDirective, CXCursor_UsingDeclaration, CXCursor_TypedefDecl,
                         CXCursor_NamespaceAlias, CXCursor_TypeAliasDecl});
    });
    return is_outside && is_plain && !adds_names ? canonical_text(tokens) : "";
}

std::string Values::initial_spelling(Site name) {
    // A lambda may have captured an earlier value.
    const auto& writes = changes_.writes(name.node->entity(), *block_.statement);
    const bool set_once = std::ranges::all_of(
        writes, [](const Node* write) { return write->kind() == CXCursor_VarDecl; });
    return name.frame->caller == nullptr || set_once ? spelling_of(name) : "";
}

bool Values::can_name_macro(const std::string& macro) const {
    return std::ranges::none_of(file_.source.lines, [&](const HashLine& line) {
        return line.starts_with({"undef", macro}) ||
               (line.starts_with({"define", macro}) && line.begin > block_.directive->begin);
    });
}

std::optional<Polynomial> Values::as_written(Site expression) {
    const Node& node = *expression.node;
    const Tokens written = written_tokens(file_, node);
    const auto is_fixed = [&](const Token& token) {
        return file_.macros.has_one_definition(token.text);
    };
    if (!is_written_out(file_, node) ||
        !std::ranges::all_of(file_.source.code_in({node.begin, node.written_begin()}), is_fixed)) {
        return std::nullopt;
    }
    std::vector<Token> tokens(written.begin(), written.end());
    for (const Token& token : written) {
        std::ranges::copy(file_.macros.reach(token.text), std::back_inserter(tokens));
    }
    const bool is_size = only_measures(node);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const Token& token = tokens[i];
        const bool may_fault = is_one_of(token.text, {"[", "->", "."}) ||
                               (is_one_of(token.text, {"/", "%"}) && i + 1 < tokens.size() &&
                                tokens[i + 1].kind != Token::Kind::number);
        if (is_one_of(token.text, {"++", "--", "=", "##"}) || (may_fault && !is_size) ||
            !can_name_macro(token.text)) {
            return std::nullopt;
        }
        const auto meant =
            token.is_word() ? file_.syntax.look_up(token.text, node.begin) : std::nullopt;
        if (!meant) {
            continue;
        }
        const bool varies =
            meant->is_variable() && !is_size &&
            (!is_integer(meant->type()) || !changes_.is_steady(*meant) ||
             (expression.frame == &declarations_ && !clang_isConstQualifiedType(meant->type())));
        if (meant != meaning_of(token.text) || meant->is_function() || varies) {
            return std::nullopt;
        }
    }
    if (std::ranges::any_of(node.all(),
                            [](const Node* n) { return n->kind() == CXCursor_CallExpr; })) {
        return std::nullopt;
    }
    return prover_.on_entry(canonical_text(written), node.kind() == CXCursor_UnaryExpr);
}

std::optional<Polynomial> Values::declared_value(const Entity& constant) {
    const bool is_enumerator = constant.kind() == CXCursor_EnumConstantDecl;
    const bool is_constant = constant.kind() == CXCursor_VarDecl && is_integer(constant.type()) &&
                             clang_isConstQualifiedType(constant.type()) != 0;
    const Node* declaration =
        is_enumerator || is_constant ? file_.syntax.declaration(constant) : nullptr;
    if (declaration == nullptr ||
        !is_unconditional(file_, is_enumerator ? *declaration->parent : *declaration)) {
        return std::nullopt;
    }
    // An enumerator with no value of its own counts on from the one before.
    const auto& siblings = declaration->parent->children;
    auto given = std::ranges::find(siblings, declaration);
    long steps = 0;
    for (; is_enumerator && (*given)->children.empty(); --given, ++steps) {
        if (given == siblings.begin() || given[-1]->kind() != CXCursor_EnumConstantDecl) {
            return steps;
        }
    }
    const Node* value = is_enumerator ? (*given)->children.back() : initialiser_of(*declaration);
    if (value == nullptr) {
        return std::nullopt;
    }
    const Polynomial result = number({value, &declarations_}) + steps;
    return prover_.is_known_on_entry(result) ? std::optional(result) : std::nullopt;
}

Polynomial Values::number(Tokens expression) {
    if (expression.empty()) {
        return 0;
    }
    const auto parsed = parse(expression);
    return parsed && parsed->is_valid() ? *parsed : prover_.on_entry(canonical_text(expression));
}

std::optional<Polynomial> Values::parse_word(const Token& word) {
    if (const auto constant = file_.macros.constant({&word, 1})) {
        return *constant;
    }
    if (!word.is_word() || !file_.macros.is_one_operand(word.text)) {
        return std::nullopt;
    }
    const auto entity = file_.macros.defines(word.text) ? std::nullopt : meaning_of(word.text);
    if (entity && (entity->is_variable() || entity->kind() == CXCursor_FieldDecl)
            ? !is_integer(without_reference(entity->type()))
            : entity && entity->kind() != CXCursor_EnumConstantDecl) {
        return std::nullopt;
    }
    if (entity && entity->kind() == CXCursor_FieldDecl) {
        return prover_.on_entry("(*this)." + word.text);
    }
    const auto value = entity ? declared_value(*entity) : std::nullopt;
    return value ? *value : prover_.on_entry(word.text);
}

/// Only sums and products of names, numbers and parentheses, so that no operator outranks them.
std::optional<Polynomial> Values::parse(Tokens expression) {
    if (expression.size() <= 1) {
        return expression.empty() ? std::nullopt : parse_word(expression[0]);
    }
    std::size_t at = last_operator(expression, {"+", "-"});
    at = at > 0 ? at : last_operator(expression, {"*", "/", "%"});
    if (at > 0 || expression[0] == "-") {
        const auto a = at > 0 ? parse(expression.first(at)) : Polynomial(0);
        const auto b = parse(expression.subspan(at + 1));
        const Token& sign = expression[at];
        if (!a || !b || !a->is_valid() || !b->is_valid() || sign == "%") {
            return std::nullopt;
        }
        return sign == "/"   ? prover_.quotient(*a, *b)
               : sign == "*" ? *a * *b
               : sign == "+" ? *a + *b
                             : *a - *b;
    }
    const bool enclosed = expression[0] == "(" && closing(expression, 0) == expression.size() - 1;
    return enclosed ? parse(expression.subspan(1, expression.size() - 2)) : std::nullopt;
}

} // namespace crosstune::translator
