// libclang 14 does not tell operators or implicit conversions apart, so this goes by the tree's
// shape: the compiler wraps an object in a conversion exactly where only its value is wanted.
#include "clients/translator/syntax/use.hpp"

#include "clients/translator/syntax/expressions.hpp"
#include "clients/translator/syntax/types.hpp"

#include <algorithm>

namespace crosstune::translator {
namespace {

bool is_conversion(const Node& node) {
    return node.kind() == CXCursor_UnexposedExpr && node.children.size() == 1;
}

bool takes_address(const Node& unary) {
    return unary.type().kind == CXType_Pointer &&
           clang_equalTypes(unary.type(), unary.children.at(0)->type()) == 0;
}

/// Where an element is passed by reference.
Use use_in_call(const Node& argument, const Node& call) {
    const Entity callee = call.entity();
    const std::string name = callee.name();
    const bool constant = clang_isConstQualifiedType(argument.type()) != 0;
    // These are known to touch the one element and to keep no address.
    const bool copies_struct = (callee.kind() == CXCursor_Constructor || name == "operator=") &&
                               clang_isPODType(call.type()) != 0 &&
                               (clang_CXXMethod_isDefaulted(callee.cursor()) != 0 ||
                                clang_CXXConstructor_isCopyConstructor(callee.cursor()) != 0);
    const bool standard =
        callee.is_system() &&
        (name.starts_with("operator") ||
         is_one_of(name, {"min", "max", "clamp", "swap", "exchange", "push_back", "complex", "real",
                          "imag", "abs", "norm", "arg", "conj", "exp", "sqrt"}));
    if (!copies_struct && !standard) {
        return Use::escapes_to_call;
    }
    // std::max returns its argument, so what is done with the result counts too.
    const bool gives_argument =
        returns_reference(callee.cursor()) && is_one_of(name, {"min", "max", "clamp", "operator="});
    return std::max(constant ? Use::read : Use::write,
                    gives_argument ? use_of(call, true) : Use::read);
}

Use use_of_member(const Node& object, const Node& member, bool is_cpp) {
    if (member.entity().kind() != CXCursor_FieldDecl) {
        const bool called = member.parent->kind() == CXCursor_CallExpr;
        return called ? use_in_call(object, *member.parent) : Use::escapes_to_call;
    }
    return use_of(member, is_cpp);
}

Use use_of_converted(const Node& converted, bool is_cpp) {
    // In C++ a conversion may only add const, or pick a base, before a reference is bound.
    const bool still_an_object =
        is_cpp && (clang_isConstQualifiedType(converted.type()) != 0 ||
                   converted.type().kind == CXType_Record || converted.type().kind == CXType_Void);
    // The wrapper that destroys an initialiser's temporaries looks like a conversion too.
    const bool initialises = clang_isDeclaration(converted.parent->kind()) != 0;
    return still_an_object || (is_cpp && initialises) ? use_of(converted, is_cpp) : Use::read;
}

} // namespace

Use use_of(const Node& object, bool is_cpp) {
    const Node& parent = *object.parent;
    if (is_array(object.type())) {
        const Node* element = subscript_of(object);
        return element != nullptr                               ? use_of(*element, is_cpp)
               : context_of(object).kind() == CXCursor_CallExpr ? Use::escapes_to_call
                                                                : Use::escapes_to_pointer;
    }
    // In C++ the result of an assignment is the object again.
    const auto written = [&] {
        return std::max(Use::write, is_cpp ? use_of(parent, is_cpp) : Use::read);
    };
    switch (parent.kind()) {
    case CXCursor_ParenExpr:
    case CXCursor_GenericSelectionExpr:
    case CXCursor_ConditionalOperator: return use_of(parent, is_cpp);
    case CXCursor_UnexposedExpr:
        return is_conversion(parent) && clang_equalRanges(clang_getCursorExtent(parent.cursor),
                                                          clang_getCursorExtent(object.cursor))
                   ? use_of_converted(parent, is_cpp)
                   : use_of(parent, is_cpp);
    case CXCursor_MemberRefExpr: return use_of_member(object, parent, is_cpp);
    case CXCursor_UnaryOperator:
        if (takes_address(parent)) {
            return context_of(parent).kind() == CXCursor_CallExpr ? Use::escapes_to_call
                                                                  : Use::escapes_to_pointer;
        }
        return std::max(Use::write, use_of(parent, is_cpp));
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return parent.children[0] == &object ? written()
               : is_cpp                      ? use_of(parent, is_cpp)
                                             : Use::read;
    case CXCursor_ArraySubscriptExpr:
        // A lane of a vector type, or the value of a pointer.
        return parent.children[0] == &object ? use_of(parent, is_cpp) : Use::read;
    case CXCursor_CallExpr: return is_cpp ? use_in_call(object, parent) : Use::read;
    case CXCursor_UnaryExpr: return Use::read;
    case CXCursor_VarDecl: return is_reference(parent.type()) ? Use::escapes_to_pointer : Use::read;
    case CXCursor_InitListExpr:
        return is_cpp && holds_address(parent.type()) ? Use::escapes_to_pointer : Use::read;
    case CXCursor_GCCAsmStmt: return Use::escapes_to_pointer;
    default:
        return !is_cpp || clang_isStatement(parent.kind()) || parent.type().kind == CXType_Void
                   ? Use::read
                   : Use::escapes_to_pointer;
    }
}

const Node* subscript_of(const Node& base) {
    const Node* node = &base;
    while (is_conversion(*node->parent)) {
        node = node->parent;
    }
    const Node* parent = node->parent;
    return parent->kind() == CXCursor_ArraySubscriptExpr && parent->children[0] == node ? parent
                                                                                        : nullptr;
}

const Node& context_of(const Node& expression) { return *with_conversions(expression).parent; }

bool has_effects(const Node& expression) {
    return std::ranges::any_of(expression.all(), [](const Node* node) {
        if (node->is({CXCursor_UnaryOperator, CXCursor_BinaryOperator})) {
            const Node* operand = node->children.at(0);
            while (operand->kind() == CXCursor_ParenExpr) {
                operand = operand->children.at(0);
            }
            return operand->is({CXCursor_DeclRefExpr, CXCursor_MemberRefExpr,
                                CXCursor_ArraySubscriptExpr, CXCursor_UnaryOperator}) &&
                   operand->entity().kind() != CXCursor_EnumConstantDecl;
        }
        return node->is({CXCursor_CallExpr, CXCursor_CompoundAssignOperator});
    });
}

} // namespace crosstune::translator
