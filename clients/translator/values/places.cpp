#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"
#include "clients/translator/values/values.hpp"

#include <fmt/core.h>

namespace crosstune::translator {
namespace {

bool has_size(CXType type) {
    return type.kind == CXType_VariableArray ||
           (type.kind != CXType_Void && type.kind != CXType_FunctionProto &&
            type.kind != CXType_FunctionNoProto && clang_Type_getSizeOf(type) > 0);
}

std::string guarded(const std::string& guard, const std::string& address) {
    return guard.empty() ? "(unsigned long)" + address
                         : fmt::format("{} ? (unsigned long){} : 0", guard, address);
}

Place first_element(Place array) {
    array.like += array.like.empty() ? "" : "[0]";
    array.is_exact = false;
    return array;
}

} // namespace

std::optional<Polynomial> Values::size_of(const Place& place) {
    return place.like.empty() ? std::nullopt
                              : std::optional(prover_.on_entry("sizeof(" + place.like + ")", true));
}

Place Values::moved(Place place, const Polynomial& elements) {
    const auto size = size_of(place);
    place.address =
        place.address && size ? std::optional(*place.address + elements * *size) : std::nullopt;
    place.is_exact = false;
    return place;
}

Place Values::exactly(const std::string& object, const std::string& guard, CXType type) {
    Place place{.like = object, .is_exact = true, .guard = guard};
    if (is_array(type) || type.kind == CXType_Record) {
        place.address = prover_.on_entry(guarded(guard, "&" + object));
        // A struct may end in an array that is declared with one element or none.
        const bool open_ended =
            is_array(type) && type.kind != CXType_VariableArray && clang_getArraySize(type) <= 1;
        if (has_size(type) && !open_ended) {
            place.within = Extent{*place.address, *size_of(place)};
        }
    }
    return place;
}

Place Values::place(Site object) {
    const Node& node = without_conversions(*object.node);
    const Site site = object.at(&node);
    if (varies_with_options(file_, node)) {
        return {};
    }
    if (names_variable(node)) {
        return variable_place(site);
    }
    if (names_field(node)) {
        return member_place(site);
    }
    if (is_dereference(file_, node)) {
        return pointee(site.at(node.children[0]));
    }
    if (node.kind() == CXCursor_ArraySubscriptExpr) {
        const auto [base, index] = parts_of_subscript(node);
        return is_address(base->type()) ? moved(pointee(site.at(base)), number(site.at(index)))
                                        : Place();
    }
    if (is_one_of(container_method(node), {"operator[]", "at", "front", "back"})) {
        return elements(site.at(object_of(node)));
    }
    const bool gives_object =
        node.kind() == CXCursor_CallExpr && returns_reference(node.entity().cursor());
    const auto result = gives_object ? calls_.result_of(site) : std::nullopt;
    return result ? place(*result) : Place();
}

Place Values::variable_place(Site name) {
    const Entity variable = name.node->entity();
    const CXType type = without_reference(variable.type());
    if (is_reference(variable.type()) && calls_.creates(variable)) {
        const Node* declaration = file_.syntax.declaration(variable);
        const Node* bound = declaration != nullptr ? initialiser_of(*declaration) : nullptr;
        if (bound != nullptr && bound->is_within(*name.frame->code) &&
            !name.node->is_within(*bound)) {
            return place(name.at(bound));
        }
        const auto argument = Calls::argument_for(variable, *name.frame);
        return argument ? place(*argument) : Place();
    }
    // A local that another function names is a lambda's copy, or has to be taken for one.
    const bool is_captured = name.frame->caller != nullptr && !variable.is_static() &&
                             (type.kind == CXType_Record || is_reference(variable.type()));
    const std::string text = is_captured ? "" : spelling_of(name);
    if (text.empty() || is_pointer(variable)) {
        return {.like = text, .is_exact = !text.empty()};
    }
    Place found = exactly(text, "", type);
    if (!found.address && is_reference(variable.type())) {
        found.address = prover_.on_entry(guarded("", "&" + text));
    }
    return found;
}

Place Values::object_or_pointee(Site base) {
    return is_address(base.node->type()) ? pointee(base) : place(base);
}

Place Values::object_of_frame(const Frame& frame) {
    if (frame.caller == nullptr) {
        return {prover_.on_entry("(unsigned long)this"), "(*this)", true};
    }
    if (frame.call == nullptr || frame.code->kind() != CXCursor_CXXMethod ||
        is_lambda(frame.code->entity())) {
        return {};
    }
    const Node* object = object_of(*frame.call);
    return object != nullptr ? object_or_pointee({object, frame.caller})
                             : object_of_frame(*frame.caller);
}

Place Values::member_place(Site member) {
    const Node* base = base_of(*member.node);
    const Entity field = member.node->entity();
    if (member.frame == &declarations_ || is_reference(field.type())) {
        return {};
    }
    Place whole =
        base != nullptr ? object_or_pointee(member.at(base)) : object_of_frame(*member.frame);
    const CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(field.cursor());
    const bool can_name = !whole.like.empty() && !field.name().empty() &&
                          (member.frame->caller == nullptr ||
                           (access != CX_CXXPrivate && access != CX_CXXProtected) ||
                           Entity(clang_getCursorSemanticParent(field.cursor())) ==
                               Entity(clang_getCursorSemanticParent(block_.function->cursor)));
    if (whole.is_exact && can_name) {
        Place part = exactly(whole.like + "." + field.name(), whole.guard, field.type());
        if (!part.address) {
            part.within = whole.within    ? whole.within
                          : whole.address ? std::optional(Extent{*whole.address, *size_of(whole)})
                                          : std::nullopt;
        }
        return part;
    }
    const auto size = size_of(whole);
    const bool open_ended = is_array(field.type()) && clang_getArraySize(field.type()) <= 1;
    if (!whole.within && whole.address && size && !open_ended) {
        whole.within = Extent{*whole.address, *size};
    }
    return {.within = whole.within};
}

std::optional<Place> Values::steady_object(Site name) {
    const Entity entity = name.node->entity();
    if (!names_variable(*name.node) && !names_field(*name.node)) {
        return std::nullopt;
    }
    if (names_variable(*name.node) && !entity.is_static() && !is_reference(entity.type()) &&
        initial_spelling(name).empty()) {
        return std::nullopt;
    }
    Place object = place(name);
    if (!object.is_exact || !changes_.is_steady(entity) ||
        (is_reference(entity.type()) && calls_.creates(entity))) {
        return std::nullopt;
    }
    return object;
}

Place Values::elements(Site container) {
    const Place whole = object_or_pointee(container);
    if (!whole.is_exact || !whole.guard.empty() || !changes_.containers_are_steady()) {
        return {};
    }
    const std::string data = whole.like + ".data()";
    return {.within = Extent{prover_.on_entry(guarded("", data)),
                             prover_.on_entry(whole.like + " . size ( )", true) *
                                 prover_.on_entry("sizeof(*" + data + ")", true)}};
}

Place Values::pointee(Site pointer) {
    const Node& node = *pointer.node;
    if (!is_address(node.type()) || !file_.source.lines_in(node).empty()) {
        return {};
    }
    if (is_array_object(node)) {
        return first_element(place(pointer));
    }
    if (const Node* operand = converted_operand(node)) {
        Place found = pointee(pointer.at(operand));
        const CXType target = element_of(node.type());
        if (is_address(operand->type()) && !node.is({CXCursor_ParenExpr, CXCursor_UnexposedExpr}) &&
            !is_same_scalar(target, element_of(operand->type()))) {
            found.like = is_byte(target) ? "*(char *)0" : "";
            found.is_exact = false;
        }
        return found;
    }
    if (varies_with_options(file_, node)) {
        return {};
    }
    if (is_address_of(file_, node)) {
        return place(pointer.at(node.children[0]));
    }
    const std::string sign = operator_of(file_, node);
    if (node.kind() == CXCursor_BinaryOperator && is_one_of(sign, {"+", "-"})) {
        const auto [base, offset] = parts_of_subscript(node);
        return moved(pointee(pointer.at(base)),
                     number(pointer.at(offset)) * (sign == "+" ? 1 : -1));
    }
    if (node.kind() == CXCursor_CXXThisExpr) {
        return object_of_frame(*pointer.frame);
    }
    if (container_method(node) == "data") {
        return elements(pointer.at(object_of(node)));
    }
    if (node.kind() == CXCursor_CallExpr) {
        const auto result = calls_.result_of(pointer);
        return result ? pointee(*result) : Place();
    }
    return loaded_pointee(pointer);
}

Place Values::loaded_pointee(Site name) {
    const Entity entity = name.node->entity();
    if (names_variable(*name.node) && changes_.is_tracked(entity, *name.node)) {
        return local_pointee(entity, definitions_.at(entity, name), name);
    }
    const auto object = steady_object(name);
    return object ? pointee_of(*object, name.node->type()) : Place();
}

Place Values::pointee_of(const Place& pointer, CXType type) {
    Place found{prover_.on_entry(guarded(pointer.guard, pointer.like))};
    if (has_size(element_of(type))) {
        found.like = pointer.like + "[0]";
        found.is_exact = true;
        found.guard = (pointer.guard.empty() ? "" : pointer.guard + " && ") + pointer.like;
    }
    return found;
}

Place Values::local_pointee(const Entity& variable, Definition definition, Site use) {
    const Site origin = use.at(definition.node);
    // An implicit conversion, as from void*, may change what the pointer points to.
    const auto from = [&](Site value) {
        Place found = pointee(value);
        const CXType given = without_conversions(*value.node).type();
        if (!is_address(given) ||
            !is_same_object_type(element_of(given), element_of(variable.type()))) {
            found.like.clear();
            found.is_exact = false;
        }
        return found;
    };
    switch (definition.kind) {
    case Definition::Kind::assigned:
        return use.node->is_within(*definition.node) ? Place() : from(origin);
    case Definition::Kind::stepped: {
        const Place start = local_pointee(variable, definitions_.at_start(variable, origin), use);
        const auto added = progress(variable, origin);
        return added ? moved(start, *added) : Place();
    }
    case Definition::Kind::initial: {
        if (const auto argument = Calls::argument_for(variable, *use.frame)) {
            return from(*argument);
        }
        const std::string text = initial_spelling(use);
        return text.empty() ? Place() : pointee_of({.like = text}, variable.type());
    }
    default: return {};
    }
}

} // namespace crosstune::translator
