#include "clients/translator/syntax/types.hpp"

#include <algorithm>
#include <memory>

namespace crosstune::translator {
namespace {

constexpr unsigned every_kind = kind_floating | kind_integer | kind_address;

std::string record_name(CXType type) {
    const Entity record(clang_getTypeDeclaration(type));
    return type.kind == CXType_Record && record.is_system() ? record.name() : "";
}

CXType first_argument(CXType type) {
    return clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0));
}

unsigned kinds_behind(CXType type, int depth) {
    constexpr int deepest = 4;
    if (depth > deepest) {
        return 0;
    }
    const auto through = [&](CXType inner) {
        return kinds_in(inner) | kinds_behind(inner, depth + 1);
    };
    if (is_address(type) || is_reference(type)) {
        return through(element_of(type));
    }
    unsigned kinds = 0;
    const std::string name = record_name(type);
    if (name.empty()) {
        for (const CXCursor field : fields_of(type)) {
            kinds |= is_array(Entity(field).type()) && !holds_address(Entity(field).type())
                         ? 0
                         : kinds_behind(Entity(field).type(), depth + 1);
        }
    } else if (!name.starts_with("basic_") && name != "complex" &&
               clang_Type_getNumTemplateArguments(type) > 0) {
        const CXType held = first_argument(type);
        kinds = held.kind == CXType_Pointer && name.ends_with("iterator")
                    ? kinds_behind(held, depth + 1)
                    : through(held);
    }
    return kinds;
}

} // namespace

bool is_integer(CXType type) {
    return (type.kind >= CXType_Bool && type.kind <= CXType_LongLong &&
            type.kind != CXType_UInt128) ||
           type.kind == CXType_Enum;
}

bool is_unsigned(CXType type) { return type.kind >= CXType_Bool && type.kind <= CXType_UInt128; }

bool is_byte(CXType type) {
    return type.kind == CXType_Char_S || type.kind == CXType_Char_U || type.kind == CXType_SChar ||
           type.kind == CXType_UChar;
}

bool is_same_scalar(CXType a, CXType b) {
    return a.kind == b.kind && a.kind > CXType_Void && a.kind <= CXType_LastBuiltin;
}

bool is_same_object_type(CXType a, CXType b) {
    if (is_array(a) && is_array(b)) {
        // A variable length may be another than the argument's.
        return a.kind == CXType_ConstantArray && b.kind == CXType_ConstantArray &&
               clang_getArraySize(a) == clang_getArraySize(b) &&
               is_same_object_type(element_of(a), element_of(b));
    }
    return a.kind == CXType_Record
               ? Entity(clang_getTypeDeclaration(a)) == Entity(clang_getTypeDeclaration(b))
               : is_same_scalar(a, b) || (a.kind == CXType_Pointer && b.kind == CXType_Pointer);
}

bool is_container(CXType type) {
    return is_one_of(record_name(type), {"vector", "array", "span"}) &&
           first_argument(type).kind != CXType_Bool;
}

bool owns_elements(CXType type) { return is_container(type) && record_name(type) != "span"; }

bool is_restrict(const Entity& variable) {
    // A parameter that is declared as an array has its qualifiers between the first brackets.
    const std::string name = name_of(variable.type());
    const std::size_t open = std::min(name.find('['), name.size());
    const Source brackets("", name.substr(open, name.find(']', open) - open));
    return clang_isRestrictQualifiedType(variable.type()) != 0 ||
           (is_array(variable.type()) && std::ranges::any_of(brackets.code, [](const Token& token) {
                return is_one_of(token.text, {"restrict", "__restrict"});
            }));
}

bool is_lambda(const Entity& method) {
    const std::string owner = Entity(clang_getCursorSemanticParent(method.cursor())).name();
    return owner.empty() || owner.starts_with('(');
}

bool only_reads_arguments(const Entity& function) {
    const std::string name = function.name();
    return function.is_system() &&
           (is_one_of(name, {"printf", "fprintf", "dprintf", "operator<<"}));
}

unsigned kinds_in(CXType type) {
    if (is_array(type)) {
        return kinds_in(element_of(type));
    }
    if (type.kind == CXType_Complex || type.kind == CXType_Vector ||
        type.kind == CXType_ExtVector) {
        return kinds_in(clang_getCanonicalType(clang_getElementType(type)));
    }
    if (type.kind == CXType_Record) {
        const std::string name = record_name(type);
        if (name.starts_with("basic_") || name == "_IO_FILE") {
            return 0;
        }
        unsigned kinds = 0;
        for (const CXCursor field : fields_of(type)) {
            const CXType member = Entity(field).type();
            kinds |= is_byte(is_array(member) ? element_of(member) : member) ? kind_integer
                                                                             : kinds_in(member);
        }
        return kinds;
    }
    if (type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto ||
        type.kind == CXType_Invalid) {
        return 0;
    }
    return is_byte(type) || type.kind == CXType_Void           ? every_kind
           : is_integer(type)                                  ? kind_integer
           : type.kind == CXType_Pointer || is_reference(type) ? kind_address
                                                               : kind_floating;
}

unsigned kinds_behind(CXType type) { return kinds_behind(type, 0); }

std::optional<long> constant_of(CXCursor expression) {
    const std::unique_ptr<void, void (*)(CXEvalResult)> result(clang_Cursor_Evaluate(expression),
                                                               clang_EvalResult_dispose);
    if (!result || clang_EvalResult_getKind(result.get()) != CXEval_Int) {
        return std::nullopt;
    }
    const long value = clang_EvalResult_getAsLongLong(result.get());
    return value < 0 && clang_EvalResult_isUnsignedInt(result.get()) ? std::nullopt
                                                                     : std::optional(value);
}

} // namespace crosstune::translator
