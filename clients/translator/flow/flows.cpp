#include "clients/translator/flow/flows.hpp"

#include "clients/translator/flow/calls.hpp"
#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool carries_address(CXType type) { return is_array(type) || holds_address(type); }

bool can_keep_address(const Entity& entity) {
    return holds_address(entity.type()) || is_pointer(entity) ||
           entity.type().kind == CXType_Record;
}

/// The variable or member that an assignment to the expression changes, or changes a part of.
std::optional<Entity> target_of(const Node& node) {
    if (node.is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) && !node.entity().is_function()) {
        return node.entity();
    }
    const bool wraps =
        node.is({CXCursor_ParenExpr, CXCursor_UnexposedExpr, CXCursor_UnaryOperator,
                 CXCursor_ArraySubscriptExpr, CXCursor_MemberRefExpr, CXCursor_CallExpr});
    return wraps && !node.children.empty() ? target_of(*node.children[0]) : std::nullopt;
}

bool is_assignment(const Node& node) {
    if (node.kind() != CXCursor_BinaryOperator) {
        return false;
    }
    const Node* left = node.children[0];
    while (left->kind() == CXCursor_ParenExpr) {
        left = left->children.at(0);
    }
    return left->kind() != CXCursor_UnexposedExpr && holds_address(node.type());
}

/// Whether a system function may store an address that it is given, or one that lies behind that.
bool may_keep_address(const Entity& function, const Node& argument) {
    const Node* given = &argument;
    while (converted_operand(*given) != nullptr) {
        given = converted_operand(*given);
    }
    const std::string name = function.name();
    if (is_address(given->type()) && holds_address(element_of(given->type()))) {
        return name != "posix_memalign";
    }
    return function.kind() == CXCursor_FunctionDecl && !name.starts_with("mem") &&
           !name.starts_with("str") && !name.starts_with("operator") && !name.ends_with("printf") &&
           !is_one_of(name, {"free", "realloc", "fread", "fwrite", "read", "write", "qsort", "fill",
                             "copy", "sort", "swap", "iota", "accumulate", "min", "max"});
}

template <class Edges>
Entities closure(Entities reached, const Edges& edges) {
    for (std::vector<Entity> pending(reached.begin(), reached.end()); !pending.empty();) {
        const auto found = edges.find(pending.back());
        pending.pop_back();
        for (const Entity& next : found == edges.end() ? Entities() : found->second) {
            if (reached.insert(next).second) {
                pending.push_back(next);
            }
        }
    }
    return reached;
}

} // namespace

Flows::Flows(const File& file) : file_(file) {
    for (const Node* node : file.syntax.root().all()) {
        add(*node);
    }
    for (const Tokens tokens : file.dormant_code({0, file.source.text.size()})) {
        for (auto first = tokens.begin(); first < tokens.end();) {
            const auto last = std::find(first, tokens.end(), ";");
            add_dormant({first, last});
            first = last == tokens.end() ? last : last + 1;
        }
    }
}

Entities Flows::downstream(Entities from) const { return closure(std::move(from), forward_); }

Entities Flows::upstream(Entities from) const { return closure(std::move(from), backward_); }

bool Flows::leaves_file(const Entity& variable) const { return leaving_.contains(variable); }

bool Flows::is_obscured(const Entity& variable) const { return obscured_.contains(variable); }

void Flows::add(const Node& node) {
    const Node* operand = converted_operand(node);
    if (operand != nullptr && is_address(operand->type()) && is_integer(node.type()) &&
        node.type().kind != CXType_Bool) {
        obscured_.merge(sources(*operand, false));
    }
    if (node.kind() == CXCursor_VarDecl && !node.children.empty() &&
        clang_isExpression(node.children.back()->kind())) {
        connect(sources(*node.children.back(), is_reference(node.type())), node.entity());
    } else if (is_assignment(node)) {
        if (const auto target = target_of(*node.children[0])) {
            connect(sources(*node.children[1], false), *target);
        }
    } else if (node.kind() == CXCursor_CallExpr) {
        add_call(node);
    } else if (node.kind() == CXCursor_InitListExpr) {
        for (const CXCursor field : fields_of(node.type())) {
            if (holds_address(Entity(field).type())) {
                connect(sources(node, is_reference(Entity(field).type())), Entity(field));
            }
        }
    } else if (node.kind() == CXCursor_MemberRef && node.parent->kind() == CXCursor_Constructor) {
        // A member's initialiser follows its name.
        const auto value = std::ranges::find(node.parent->children, &node) + 1;
        if (value != node.parent->children.end()) {
            connect(sources(**value, is_reference(node.entity().type())), node.entity());
        }
    }
}

void Flows::add_call(const Node& call) {
    const Entity callee = call.entity();
    const CXCursor defined = clang_getCursorDefinition(callee.cursor());
    const bool visible = callee.is_function() && !clang_Cursor_isNull(defined);
    const bool is_method = callee.kind() == CXCursor_CXXMethod;
    const std::vector<const Node*> arguments = arguments_of(call);
    if (callee.is_system() && callee.name() == "swap" && arguments.size() == 2) {
        for (const int i : {0, 1}) {
            if (const auto target = target_of(*arguments[i])) {
                connect(sources(*arguments[1 - i], false), *target);
            }
        }
    }
    // An overloaded operator has its object as a first argument.
    const int skipped = is_method && callee.name().starts_with("operator") ? 1 : 0;
    for (int i = skipped; i < std::ssize(arguments); ++i) {
        const CXCursor declared = visible ? defined : callee.cursor();
        const Entity parameter(clang_Cursor_getArgument(declared, i - skipped));
        const Entities passed = sources(*arguments[i], is_reference(parameter.type()));
        if (callee.is_function() && callee.is_system()) {
            if (may_keep_address(callee, *arguments[i])) {
                obscured_.insert(passed.begin(), passed.end());
            }
            const auto object = is_method ? target_of(*call.children.at(0)) : std::nullopt;
            if (object) {
                connect(sources(*arguments[i], false), *object);
            }
        } else if (visible && parameter.is_variable()) {
            connect(passed, parameter);
        } else {
            leaving_.insert(passed.begin(), passed.end());
        }
    }
}

/// Without a tree, every name after `=` is taken to flow into every name before it.
void Flows::add_dormant(Tokens statement) {
    const auto equals = std::find(statement.begin(), statement.end(), "=");
    const auto variables = [&](Tokens tokens) {
        Entities found;
        for (const Token& token : tokens) {
            const auto entity =
                token.is_word() ? file_.syntax.look_up(token.text, token.begin) : std::nullopt;
            if (entity && entity->is_variable() && carries_address(entity->type())) {
                found.insert(*entity);
            }
        }
        return found;
    };
    if (equals != statement.end() && equals != statement.begin() && (equals - 1)->is_word()) {
        for (const Entity& target : variables({statement.begin(), equals})) {
            connect(variables({equals, statement.end()}), target);
        }
    }
}

void Flows::connect(const Entities& from, const Entity& to) {
    for (const Entity& source : can_keep_address(to) ? from : Entities()) {
        forward_[source].insert(to);
        backward_[to].insert(source);
    }
}

Entities Flows::sources(const Node& expression, bool address) const {
    Entities found;
    gather(expression, address, found);
    return found;
}

/// With `address`, it is the place of the expression that is wanted and not its value.
void Flows::gather(const Node& node, bool address, Entities& into) const {
    const auto add_variables = [&](const Node& code, bool only_static) {
        for (const Node* inner : code.all()) {
            if (inner->kind() == CXCursor_DeclRefExpr && carries_address(inner->type()) &&
                (only_static ? inner->entity().is_static() : inner->entity().is_variable())) {
                into.insert(inner->entity());
            }
        }
    };
    // A designator, as in `.data = a`, has the type void.
    const bool wanted = address || carries_address(node.type()) ||
                        (node.kind() == CXCursor_UnexposedExpr && node.type().kind == CXType_Void);
    if (node.kind() == CXCursor_LambdaExpr) {
        add_variables(node, false);
    }
    if (!wanted || !clang_isExpression(node.kind()) || node.kind() == CXCursor_UnaryExpr) {
        return;
    }
    const Entity entity = node.entity();
    if (node.is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr}) && !entity.is_function()) {
        into.insert(entity);
        if (!address && !is_array(node.type())) {
            return;
        }
    }
    if (node.kind() == CXCursor_CallExpr && entity.is_function() && !entity.is_system()) {
        const Node* callee = file_.syntax.definition(entity);
        for (const Node* inner : callee != nullptr ? callee->all() : std::vector<const Node*>()) {
            if (inner->kind() == CXCursor_ReturnStmt) {
                add_variables(*inner, true);
            }
        }
    }
    const bool is_place = node.is({CXCursor_UnaryOperator, CXCursor_MemberRefExpr});
    const bool passes_on = node.is({CXCursor_ParenExpr, CXCursor_UnexposedExpr,
                                    CXCursor_ConditionalOperator, CXCursor_InitListExpr});
    for (const Node* child : node.children) {
        gather(*child, is_place || (address && passes_on), into);
    }
}

} // namespace crosstune::translator
