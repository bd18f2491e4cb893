#include "clients/translator/flow/changes.hpp"

#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"

#include <algorithm>
#include <set>

namespace crosstune::translator {
namespace {

bool is_assigned_in_text(Tokens tokens, std::size_t i) {
    const auto text = [&](std::size_t at) { return at < tokens.size() ? tokens[at].text : ""; };
    return is_one_of(text(i - 1), {"++", "--", "&"}) || is_one_of(text(i + 1), {"=", "++", "--"}) ||
           (is_one_of(text(i + 1), {"+", "-", "*", "/", "%", "&", "|", "^", "<", ">"}) &&
            is_one_of(text(i + 2), {"=", "<=", ">="}));
}

bool assigns_in_text(Tokens tokens, const std::string& name) {
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i] == name && is_assigned_in_text(tokens, i)) {
            return true;
        }
    }
    return false;
}

/// The variable that it is, or is a member of.
std::optional<Entity> variable_around(const Node& object) {
    const Node& node = without_conversions(object);
    if (names_variable(node)) {
        return is_reference(node.entity().type()) ? std::nullopt : std::optional(node.entity());
    }
    const Node* base = names_field(node) ? base_of(node) : nullptr;
    return base != nullptr && !is_address(base->type()) ? variable_around(*base) : std::nullopt;
}

} // namespace

Use use_of_name(const File& file, const Node& name) {
    const Entity entity = name.entity();
    const Node* user = name.parent;
    if (is_unevaluated(name) || (!entity.is_variable() && !names_field(name))) {
        return Use::read;
    }
    if (is_array(name.type()) && is_pointer(entity)) {
        while (user->kind() == CXCursor_ParenExpr) {
            user = user->parent;
        }
        return user->kind() == CXCursor_UnexposedExpr ? Use::read
               : is_one_of(operator_of(file, *user), {"=", "+=", "-=", "++", "--"})
                   ? Use::write
                   : Use::escapes_to_pointer;
    }
    const bool to_constant = user->kind() == CXCursor_UnexposedExpr && !is_array(name.type()) &&
                             name.type().kind != CXType_Record &&
                             clang_isConstQualifiedType(user->type()) != 0;
    return to_constant ? Use::read : use_of(name, file.syntax.is_cpp());
}

Changes::Changes(const File& file, const Block& block, const Calls& calls)
    : file_(file), block_(block), calls_(calls) {
    for (const Node* node : calls.nodes()) {
        if (is_unevaluated(*node) || is_array_object(*node)) {
            continue;
        }
        const bool is_name = names_variable(*node) || names_field(*node);
        const bool is_call = node->kind() == CXCursor_CallExpr;
        const bool is_object = node->kind() == CXCursor_ArraySubscriptExpr ||
                               is_dereference(file, *node) ||
                               (is_call && returns_reference(node->entity().cursor()));
        const Use use = is_name     ? use_of_name(file, *node)
                        : is_object ? use_of(*node, file.syntax.is_cpp())
                                    : Use::read;
        if (use != Use::read) {
            note_store(*node);
        }
        if (is_call && node->entity().is_function() && node->entity().is_system()) {
            note_system_call(*node);
        }
    }
}

void Changes::note_store(const Node& object) {
    const Node& user = context_of(object);
    if (user.kind() == CXCursor_MemberRefExpr && !is_address(object.type()) &&
        (names_field(user) || calls_.callee_of(*user.parent) != nullptr ||
         keeps_elements(container_method(*user.parent)))) {
        // The member's own name, or the method's code, shows what is written.
        return;
    }
    const auto variable = variable_around(object);
    const bool is_name = names_variable(object) || names_field(object);
    if (keeps_elements(container_method(user)) && object_of(user) == &with_conversions(object)) {
        return;
    }
    if (variable && calls_.creates(*variable)) {
        return;
    }
    if (is_name) {
        written_.insert(object.entity());
    }
    const CXType type = object.type();
    if (type.kind == CXType_Record) {
        const bool is_shown = user.kind() == CXCursor_CXXForRangeStmt ||
                              (calls_.callee_of(user) != nullptr &&
                               !clang_CXXMethod_isDefaulted(user.entity().cursor()));
        if (!is_shown) {
            const bool is_stream =
                Entity(clang_getTypeDeclaration(type)).name().ends_with("stream");
            containers_change_ |= clang_isPODType(type) == 0 && !is_stream;
            other_stores_ |= is_stream || is_container(type) ? 0 : kinds_in(type);
        }
    } else if (is_name && !is_reference(object.entity().type())) {
        const bool in_union =
            clang_getCursorSemanticParent(object.entity().cursor()).kind == CXCursor_UnionDecl;
        const bool shared = !variable || variable->is_static() || escapes(*variable, object);
        (in_union ? other_stores_ : named_stores_) |= shared ? kinds_in(type) : 0;
    } else if (container_method(object).empty() &&
               (object.kind() != CXCursor_ArraySubscriptExpr ||
                !is_array_object(without_conversions(*parts_of_subscript(object).first)))) {
        // An element of an array is no variable and no member.
        other_stores_ |= kinds_in(type);
    }
}

void Changes::note_system_call(const Node& call) {
    if (only_reads_arguments(call.entity())) {
        return;
    }
    for (const Node* argument : arguments_of(call)) {
        const Node* given = argument;
        while (converted_operand(*given) != nullptr &&
               is_address(converted_operand(*given)->type())) {
            given = converted_operand(*given);
        }
        if (is_address(argument->type()) && !is_array_object(*given) &&
            !clang_isConstQualifiedType(element_of(argument->type())) &&
            !is_address_of(file_, *given)) {
            other_stores_ |= kinds_behind(given->type());
        }
    }
}

Changes::Index& Changes::index_of(const Node& near) {
    const Node* root = &near;
    while (root->parent != nullptr) {
        root = root->parent;
    }
    const auto [found, is_new] = indices_.try_emplace(root);
    Index& index = found->second;
    for (const Node* node : is_new ? root->all() : std::vector<const Node*>()) {
        const Use use = node->kind() == CXCursor_VarDecl ? Use::write
                        : names_variable(*node)          ? use_of_name(file_, *node)
                                                         : Use::read;
        if (use == Use::read) {
            continue;
        }
        std::vector<const Node*>& writes = index.writes[node->entity()];
        const Node* lambda = node->inside({CXCursor_LambdaExpr});
        const bool is_own = node->kind() == CXCursor_VarDecl ||
                            (!writes.empty() && lambda == writes[0]->inside({CXCursor_LambdaExpr}));
        if (lambda != nullptr && !is_own) {
            index.written_in_lambdas.insert(node->entity());
        }
        if (use > Use::write) {
            index.escaping.insert(node->entity());
        }
        writes.push_back(node);
    }
    return index;
}

const std::vector<const Node*>& Changes::writes(const Entity& variable, const Node& near) {
    return index_of(near).writes[variable];
}

bool Changes::is_written_in(const Entity& variable, const Node& code) {
    return std::ranges::any_of(writes(variable, code),
                               [&](const Node* write) { return write->is_within(code); });
}

bool Changes::escapes(const Entity& variable, const Node& near) {
    return index_of(near).escaping.contains(variable);
}

bool Changes::is_written_unseen(const Entity& variable, const Range& code) const {
    const std::string name = variable.name();
    const auto by_macro = [&](const Token& token) {
        return file_.macros.defines(token.text) &&
               (file_.syntax.is_skipped(token.begin) ||
                !file_.macros.has_one_definition(token.text)) &&
               assigns_in_text(file_.macros.reach(token.text), name);
    };
    return std::ranges::any_of(file_.dormant_code(code),
                               [&](Tokens tokens) { return assigns_in_text(tokens, name); }) ||
           std::ranges::any_of(file_.source.code_in(code), by_macro);
}

bool Changes::is_tracked(const Entity& variable, const Node& near) {
    return variable.is_variable() && !variable.is_static() && !is_reference(variable.type()) &&
           !clang_isVolatileQualifiedType(variable.type()) && !escapes(variable, near) &&
           !index_of(near).written_in_lambdas.contains(variable);
}

bool Changes::is_steady(const Entity& entity) {
    const CXType type = entity.type();
    if (clang_isVolatileQualifiedType(without_reference(type)) ||
        clang_getCursorTLSKind(entity.cursor()) != CXTLS_None) {
        return false;
    }
    if (entity.is_variable() && clang_isConstQualifiedType(type) && !is_array(type)) {
        return true;
    }
    const Node& root = file_.syntax.root();
    if (written_.contains(entity) || is_written_unseen(entity, block_) ||
        index_of(root).written_in_lambdas.contains(entity)) {
        return false;
    }
    const bool is_private = entity.is_variable() && !is_reference(type) && !escapes(entity, root) &&
                            clang_getCursorLinkage(entity.cursor()) != CXLinkage_External;
    if (calls_.runs_unseen_code()) {
        return is_private && !entity.is_static();
    }
    const unsigned stores = other_stores_ | (is_reference(type) ? named_stores_ : 0);
    return is_private || (stores & kinds_in(without_reference(type))) == 0;
}

bool Changes::keeps_value(Tokens expression) const {
    std::set<std::string> names;
    for (const Token& token : expression) {
        names.insert(token.text);
        for (const Token& inner : file_.macros.reach(token.text)) {
            names.insert(inner.text);
        }
    }
    const auto declares = [&](const Node* node) {
        return clang_isDeclaration(node->kind()) && names.contains(node->entity().name());
    };
    return std::ranges::none_of(block_.nodes, declares) &&
           std::ranges::none_of(written_,
                                [&](const Entity& e) { return names.contains(e.name()); });
}

} // namespace crosstune::translator
