#include "clients/translator/flow/origins.hpp"

#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool allocates(const Entity& function) {
    return function.is_system() &&
           is_one_of(function.name(), {"malloc", "calloc", "aligned_alloc", "memalign", "valloc",
                                       "alloca", "__builtin_alloca", "_mm_malloc", "strdup"});
}

} // namespace

Origins::Origins(const File& file, const Block& block, Calls& calls, Changes& changes)
    : file_(file), block_(block), calls_(calls), changes_(changes),
      elsewhere_{&file.syntax.root()} {
    for (const Node* node : file.syntax.root().all()) {
        if (node->kind() == CXCursor_DeclRefExpr && node->entity().is_function()) {
            mentions_[node->entity()].push_back(node);
        }
    }
}

Origin Origins::of_object(Site object) {
    Search search;
    add_object(object, search);
    return search.origin;
}

Origin Origins::of_contents(Site holder) {
    Search search;
    add_contents(holder, search);
    return search.origin;
}

Origin Origins::of_variable(const Entity& variable) {
    Search search{.trusts_restrict = false};
    if (is_pointer(variable) || is_reference(variable.type())) {
        add_pointer(variable, {block_.statement, &elsewhere_}, search);
    } else {
        search.origin.variables.insert(variable);
    }
    return search.origin;
}

void Origins::add_object(Site object, Search& search) {
    const Node& node = without_conversions(*object.node);
    const Entity entity = node.entity();
    if (names_variable(node) && is_reference(entity.type())) {
        add_pointer(entity, object.at(&node), search);
    } else if (names_variable(node)) {
        search.origin.variables.insert(entity);
    } else if (names_field(node) && !is_reference(entity.type())) {
        const Node* base = base_of(node);
        if (is_array(entity.type())) {
            search.origin.names.insert(entity);
        }
        if (base == nullptr) {
            add_this(*object.frame, search);
        } else if (is_address(base->type())) {
            add_contents(object.at(base), search);
        } else {
            add_object(object.at(base), search);
        }
    } else if (is_dereference(file_, node)) {
        add_contents(object.at(node.children[0]), search);
    } else if (node.kind() == CXCursor_ArraySubscriptExpr) {
        const Node* base = parts_of_subscript(node).first;
        is_address(base->type()) ? add_contents(object.at(base), search)
                                 : add_object(object.at(base), search);
    } else if (node.kind() == CXCursor_ConditionalOperator) {
        add_object(object.at(node.children.at(1)), search);
        add_object(object.at(node.children.at(2)), search);
    } else if (node.kind() == CXCursor_CallExpr) {
        if (returns_reference(entity.cursor())) {
            add_call(object.at(&node), search);
        }
    } else if (names_field(node) || converted_operand(node) != nullptr ||
               node.kind() == CXCursor_CompoundLiteralExpr) {
        add_unknown(object.at(&node), search);
    }
}

void Origins::add_contents(Site holder, Search& search) {
    const Node& node = *holder.node;
    if (!search.visited.insert(holder).second) {
        return;
    }
    const std::string sign = operator_of(file_, node);
    const auto add_children = [&](std::size_t first) {
        for (const Node* child : std::span(node.children).subspan(first)) {
            if (is_address(child->type())) {
                add_contents(holder.at(child), search);
            }
        }
    };
    if (is_array_object(node)) {
        add_object(holder, search);
    } else if (const Node* operand = converted_operand(node)) {
        if (!is_integer(operand->type())) {
            add_contents(holder.at(operand), search);
        } else if (constant_of(operand->cursor) != 0) {
            search.origin.is_open = search.origin.is_untraced = search.origin.is_foreign = true;
        }
    } else if (is_address_of(file_, node)) {
        add_object(holder.at(node.children[0]), search);
    } else if (is_one_of(sign, {"+", "-", "++", "--", "+=", "-="})) {
        add_children(0);
    } else if (is_one_of(sign, {"=", ","}) || node.kind() == CXCursor_ConditionalOperator) {
        add_children(1);
    } else if (node.kind() == CXCursor_CXXThisExpr) {
        add_this(*holder.frame, search);
    } else if (node.kind() == CXCursor_CXXNewExpr) {
        search.origin.allocations.insert(&node);
        add_children(0);
    } else if (node.kind() == CXCursor_CallExpr) {
        add_call(holder, search);
    } else if (names_variable(node) && is_pointer(node.entity()) &&
               !is_reference(node.entity().type())) {
        add_pointer(node.entity(), holder, search);
    } else if (names_variable(node) && owns_elements(node.entity().type()) &&
               calls_.creates(node.entity())) {
        search.origin.variables.insert(node.entity());
    } else if (!node.is({CXCursor_CXXNullPtrLiteralExpr, CXCursor_GNUNullExpr})) {
        add_unknown(holder, search);
    }
}

void Origins::add_call(Site call, Search& search) {
    const Node& node = *call.node;
    const Entity callee = node.entity();
    const bool gives_object = returns_reference(callee.cursor());
    if (allocates(callee)) {
        search.origin.allocations.insert(&node);
    } else if (!container_method(node).empty() && !(gives_object && is_address(node.type()))) {
        const Node* container = object_of(node);
        is_address(container->type()) ? add_unknown(call, search)
                                      : add_contents(call.at(container), search);
    } else if (callee.is_system() && is_one_of(callee.name(), {"min", "max", "clamp"}) &&
               !is_address(node.type())) {
        for (const Node* argument : arguments_of(node)) {
            add_object(call.at(argument), search);
        }
    } else if (const Frame* frame = calls_.is_unseen(node) ? nullptr : calls_.enter(call);
               frame != nullptr && node.type().kind != CXType_Record &&
               !(gives_object && is_address(node.type())) &&
               file_.dormant_code(*frame->code).empty()) {
        for (const Node* inner : frame->code->all()) {
            if (inner->kind() == CXCursor_ReturnStmt && !inner->children.empty() &&
                search.visited.insert({inner, frame}).second) {
                gives_object ? add_object({inner->children[0], frame}, search)
                             : add_contents({inner->children[0], frame}, search);
            }
        }
    } else {
        search.origin.is_foreign |= calls_.is_unseen(node);
        add_unknown(call, search);
    }
}

void Origins::add_pointer(const Entity& variable, Site near, Search& search) {
    const bool is_bound = is_reference(variable.type());
    const bool outlives_block = !calls_.creates(variable);
    const Site site = outlives_block ? Site{near.node, &elsewhere_} : near;
    if (outlives_block) {
        search.origin.names.insert(variable);
    }
    if (search.trusts_restrict && outlives_block && is_restrict(variable) &&
        near.frame != &elsewhere_) {
        return;
    }
    const Node& tree = variable.is_static() ? file_.syntax.root() : *near.node;
    bool is_untraced = (!is_bound && changes_.escapes(variable, tree)) ||
                       changes_.is_written_unseen(variable, {0, file_.source.text.size()});
    if (variable.kind() == CXCursor_ParmDecl) {
        add_parameter(variable, site, search);
    }
    for (const Node* write : changes_.writes(variable, tree)) {
        const Node& user = *with_conversions(*write).parent;
        if (write->kind() == CXCursor_VarDecl) {
            const Node* value = initialiser_of(*write);
            if (write->parent->kind() == CXCursor_CXXForRangeStmt) {
                // In the block, the use of the range itself covers the elements.
                is_untraced |= !is_bound || outlives_block;
            } else if (value != nullptr && !is_bound) {
                add_contents(site.at(value), search);
            } else if (value != nullptr && search.visited.insert(site.at(write)).second) {
                add_object(site.at(value), search);
            }
        } else if (const std::string sign = operator_of(file_, user); !is_bound && sign == "=") {
            add_contents(site.at(user.children[1]), search);
        } else {
            is_untraced |= !is_bound && !is_one_of(sign, {"++", "--", "+=", "-="});
        }
    }
    search.origin.is_untraced |= is_untraced;
    search.origin.is_open |=
        is_untraced || clang_getCursorLinkage(variable.cursor()) == CXLinkage_External;
}

void Origins::add_parameter(const Entity& parameter, Site near, Search& search) {
    const auto add = [&](Site argument) {
        if (!is_reference(parameter.type())) {
            add_contents(argument, search);
        } else if (search.visited.insert(argument).second) {
            add_object(argument, search);
        }
    };
    if (const auto argument = Calls::argument_for(parameter, *near.frame)) {
        add(*argument);
        return;
    }
    const Entity function(clang_getCursorSemanticParent(parameter.cursor()));
    const Node* definition = file_.syntax.definition(function);
    if (definition == nullptr || definition->parent == nullptr ||
        function.kind() != CXCursor_FunctionDecl ||
        clang_getCursorLinkage(function.cursor()) == CXLinkage_External ||
        mentions_[function].empty() || is_in_dormant_code(function.name())) {
        search.origin.is_open = true;
        return;
    }
    for (const Node* mention : mentions_[function]) {
        const Node* call = with_conversions(*mention).parent;
        const auto argument = call->kind() == CXCursor_CallExpr && call->entity() == function
                                  ? Calls::argument_for(parameter, {definition, call, &elsewhere_})
                                  : std::nullopt;
        search.origin.is_open |= !argument;
        if (argument) {
            add(*argument);
        }
    }
}

void Origins::add_this(const Frame& frame, Search& search) {
    if (frame.code->is({CXCursor_Constructor, CXCursor_Destructor})) {
        // The block makes or ends the object, so it is not the array.
        return;
    }
    if (frame.call == nullptr || is_lambda(frame.code->entity())) {
        search.origin.is_open = true;
    } else if (const Node* object = object_of(*frame.call); object == nullptr) {
        add_this(*frame.caller, search);
    } else if (is_address(object->type())) {
        add_contents({object, frame.caller}, search);
    } else {
        add_object({object, frame.caller}, search);
    }
}

void Origins::add_unknown(Site expression, Search& search) {
    search.origin.is_open = search.origin.is_untraced = true;
    for (const Node* node : expression.node->all()) {
        if ((names_variable(*node) || names_field(*node)) &&
            (is_array(node->type()) || holds_address(node->type()))) {
            search.origin.names.insert(node->entity());
        }
    }
}

bool Origins::is_in_dormant_code(const std::string& name) const {
    return std::ranges::any_of(file_.dormant_code({0, file_.source.text.size()}),
                               [&](Tokens tokens) { return find_name(tokens, name) != nullptr; });
}

} // namespace crosstune::translator
