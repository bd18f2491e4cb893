#include "clients/translator/checks/touches.hpp"

#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

/// A number beside an array in one struct is no element of that array.
bool lies_beside_array(const Node& object) {
    if (!names_field(object) || object.type().kind == CXType_Record ||
        is_reference(object.entity().type())) {
        return false;
    }
    const CXCursor record = clang_getCursorSemanticParent(object.entity().cursor());
    const Node* base = base_of(object);
    const bool is_single =
        base == nullptr || without_conversions(*base).kind() != CXCursor_ArraySubscriptExpr;
    return record.kind != CXCursor_UnionDecl && is_single &&
           std::ranges::any_of(fields_of(clang_getCursorType(record)), [](CXCursor field) {
               return is_array(Entity(field).type()) || holds_address(Entity(field).type());
           });
}

const Node& without_pointer_casts(const Node& node) {
    const Node* inner = &node;
    while (converted_operand(*inner) != nullptr && !is_integer(converted_operand(*inner)->type())) {
        inner = converted_operand(*inner);
    }
    return *inner;
}

/// A call of the standard library that at most gives an element, which is then a touch itself.
bool leaves_elements_alone(const Node& call) {
    const std::string name = call.entity().name();
    if (!container_method(call).empty()) {
        return keeps_elements(name) ||
               is_one_of(name, {"push_back", "emplace_back", "reserve", "clear"});
    }
    const std::vector<const Node*> arguments = arguments_of(call);
    const bool moves_iterator =
        name.starts_with("operator") && !arguments.empty() &&
        Entity(clang_getTypeDeclaration(arguments[0]->type())).name().ends_with("iterator");
    return moves_iterator || is_one_of(name, {"free", "get", "size", "operator[]", "operator->"}) ||
           (name == "operator*" && arguments.size() == 1);
}

class TouchFinder {
public:
    TouchFinder(Values& values, Origins& origins)
        : file_(values.file()), calls_(values.calls()), origins_(origins) {}

    std::vector<Touch> find() {
        walk(*calls_.block_frame(), nullptr);
        return std::move(touches_);
    }

private:
    void walk(const Frame& frame, const Node* from_block) {
        if (!walked_.insert(&frame).second) {
            return;
        }
        for (const Node* node : frame.code->all()) {
            const Site site{node, &frame};
            const Node* cause = from_block != nullptr ? from_block : node;
            // A range's variable is set by code that the compiler adds.
            const Node* variable = node->inside({CXCursor_VarDecl});
            if (is_unevaluated(*node) ||
                (variable != nullptr && variable->parent->kind() == CXCursor_CXXForRangeStmt)) {
                continue;
            }
            if (is_used_object(*node)) {
                add_object(site, *cause);
            }
            if (node->kind() == CXCursor_CXXForRangeStmt) {
                add_range(site, *cause);
            }
            if (const Frame* callee = calls_.enter(site)) {
                walk(*callee, cause);
            }
            if (node->kind() == CXCursor_CallExpr &&
                (calls_.callee_of(*node) == nullptr || calls_.is_unseen(*node))) {
                add_arguments(site, *cause);
            }
            for (const Node* definition : calls_.run_indirectly(*node)) {
                walk(*calls_.enter_with_any_arguments(*definition), cause);
            }
        }
    }

    /// Not one that only leads to a part of it, or whose address is passed on.
    [[nodiscard]] bool is_used_object(const Node& node) const {
        const CXType type = node.type();
        const bool is_variable = names_variable(node) &&
                                 (is_reference(node.entity().type()) || type.kind == CXType_Record);
        const bool is_result = node.kind() == CXCursor_CallExpr && node.entity().is_function() &&
                               returns_reference(node.entity().cursor());
        const bool is_object = is_variable || is_result || names_field(node) ||
                               is_dereference(file_, node) ||
                               node.kind() == CXCursor_ArraySubscriptExpr;
        const bool is_an_argument =
            is_result && calls_.callee_of(node) == nullptr && !calls_.is_unseen(node) &&
            is_one_of(node.entity().name(), {"min", "max", "clamp", "operator=", "operator+=",
                                             "operator-=", "operator*=", "operator/="});
        if (!is_object || is_an_argument || is_array(type) || kinds_in(type) == 0 ||
            lies_beside_array(node)) {
            return false;
        }
        const Node& user = context_of(node);
        const Node* function = node.inside({CXCursor_FunctionDecl, CXCursor_CXXMethod});
        const bool is_returned = user.kind() == CXCursor_ReturnStmt && function != nullptr &&
                                 returns_reference(function->cursor);
        const bool has_member = user.kind() == CXCursor_MemberRefExpr && !is_address(type);
        const bool is_bound = user.kind() == CXCursor_VarDecl && is_reference(user.type());
        const bool is_passed = calls_.callee_of(user) != nullptr && !calls_.is_unseen(user) &&
                               use_of(node, file_.syntax.is_cpp()) > Use::write;
        const bool is_class = type.kind == CXType_Record && holds_address(type) &&
                              !clang_isPODType(type) && !name_of(type).starts_with("std::complex<");
        const bool leads_to_part =
            has_member && (names_field(user) || calls_.callee_of(*user.parent) != nullptr);
        return !is_returned && !is_bound && !is_passed && !is_class && !leads_to_part &&
               !is_address_of(file_, user);
    }

    void add_object(Site object, const Node& cause) {
        const Node& node = *object.node;
        const bool writes = use_of(node, file_.syntax.is_cpp()) != Use::read &&
                            !clang_isConstQualifiedType(node.type());
        touches_.push_back({.site = object,
                            .writes = writes,
                            .kinds = kinds_in(node.type()),
                            .origin = origins_.of_object(object),
                            .place = cause.begin});
    }

    void add_range(Site loop, const Node& cause) {
        const auto& parts = loop.node->children;
        const Node* range = parts.size() >= 3 ? parts[parts.size() - 2] : nullptr;
        if (range != nullptr && without_conversions(*range).kind() != CXCursor_InitListExpr) {
            add_holder(loop.at(range), is_reference(parts[parts.size() - 3]->type()), nullptr,
                       cause);
        }
    }

    void add_arguments(Site call, const Node& cause) {
        const Node& node = *call.node;
        const Entity callee = node.entity();
        const bool is_system = callee.is_function() && callee.is_system();
        const std::string name = callee.name();
        if ((is_system && leaves_elements_alone(node)) ||
            clang_CXXMethod_isDefaulted(callee.cursor())) {
            return;
        }
        std::vector<const Node*> arguments = arguments_of(node);
        const bool is_counted = is_system && arguments.size() == 3 &&
                                is_one_of(name, {"memcpy", "memmove", "memset", "memcmp"});
        const Node* bytes = is_counted ? arguments[2] : nullptr;
        if (const Node* object = object_of(node);
            object != nullptr && std::ranges::count(arguments, object) == 0) {
            arguments.push_back(object);
        }
        for (const Node* argument : arguments) {
            const CXType type = argument->type();
            const bool is_constant =
                is_address(type) ? clang_isConstQualifiedType(element_of(type)) != 0
                                 : owns_elements(type) && clang_isConstQualifiedType(type) != 0;
            add_holder(call.at(argument), !is_constant && !only_reads_arguments(callee), bytes,
                       cause);
        }
    }

    void add_holder(Site holder, bool writes, const Node* bytes, const Node& cause) {
        const Node& given = without_pointer_casts(*holder.node);
        const CXType type = given.type();
        // Characters that are handed to a function are text, unless it is given a count of bytes.
        const bool is_text = is_address(type) && is_byte(element_of(type)) && bytes == nullptr;
        const unsigned kinds = is_text ? kind_text : kinds_behind(type);
        if (kinds == 0 || (!is_address(type) && !holds_address(type))) {
            return;
        }
        Origin origin = origins_.of_contents(holder.at(&given));
        // What it leads to may hold further addresses.
        origin.is_open |= is_address(type) && holds_address(element_of(type)) && bytes == nullptr;
        touches_.push_back({holder.at(&given), false, writes, kinds, origin, bytes, cause.begin});
    }

    const File& file_;
    Calls& calls_;
    Origins& origins_;
    std::set<const Frame*> walked_;
    std::vector<Touch> touches_;
};

} // namespace

std::vector<Touch> find_touches(Values& values, Origins& origins) {
    return TouchFinder(values, origins).find();
}

std::optional<Extent> extent_of(Values& values, const Touch& touch) {
    const Node& node = *touch.site.node;
    const CXType type = node.type();
    if (!touch.is_object && !is_address(type)) {
        // An iterator stays in its container.
        const Node* source = &node;
        while (source->kind() == CXCursor_CallExpr && container_method(*source).empty() &&
               source->entity().is_system() && !is_container(source->type()) &&
               !arguments_of(*source).empty()) {
            source = &without_pointer_casts(*arguments_of(*source)[0]);
        }
        source = container_method(*source).empty() ? source : object_of(*source);
        const bool is_flat = is_container(source->type()) && (touch.kinds & kind_address) == 0;
        return is_flat ? values.elements(touch.site.at(source)).within : std::nullopt;
    }
    if (!touch.is_object && touch.bytes == nullptr && holds_address(element_of(type))) {
        return std::nullopt;
    }
    const Place place = touch.is_object ? values.place(touch.site) : values.pointee(touch.site);
    const auto bytes = touch.is_object ? values.size_of(place)
                       : touch.bytes != nullptr
                           ? std::optional(values.number(touch.site.at(touch.bytes)))
                           : std::nullopt;
    return place.within             ? place.within
           : place.address && bytes ? std::optional(Extent{*place.address, *bytes})
                                    : std::nullopt;
}

} // namespace crosstune::translator
