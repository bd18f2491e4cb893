// Questions about libclang's canonical types.
#pragma once

#include "clients/translator/syntax/syntax.hpp"

namespace crosstune::translator {

inline bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

inline bool is_reference(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

inline bool returns_reference(CXCursor function) {
    return is_reference(clang_getCanonicalType(clang_getCursorResultType(function)));
}

/// A pointer, or an array, which stands for one.
inline bool is_address(CXType type) { return type.kind == CXType_Pointer || is_array(type); }

/// Of up to 64 bits.
bool is_integer(CXType type);
bool is_unsigned(CXType type);
bool is_byte(CXType type);
/// These two pass over qualifiers.
bool is_same_scalar(CXType a, CXType b);
bool is_same_object_type(CXType a, CXType b);

/// `std::vector`, `std::array` or `std::span`.
bool is_container(CXType type);
bool owns_elements(CXType type);

bool is_restrict(const Entity& variable);
bool is_lambda(const Entity& method);
bool only_reads_arguments(const Entity& function);

/// The language lets memory of one kind be used as another only through bytes. Sizes are left out,
/// since a macro may choose them.
inline constexpr unsigned kind_floating = 1;
inline constexpr unsigned kind_integer = 2;
inline constexpr unsigned kind_address = 4;
inline constexpr unsigned kind_text = 8;

/// The kinds of value that an object of the type may hold.
unsigned kinds_in(CXType type);
/// Those that the addresses in it may lead to.
unsigned kinds_behind(CXType type);

std::optional<long> constant_of(CXCursor expression);

/// What one subscript gives.
inline CXType element_of(CXType type) {
    return clang_getCanonicalType(is_array(type) ? clang_getArrayElementType(type)
                                                 : clang_getPointeeType(type));
}

inline CXType without_reference(CXType type) {
    return is_reference(type) ? element_of(type) : type;
}

/// A parameter declared as an array is a pointer too.
inline bool is_pointer(const Entity& variable) {
    return without_reference(variable.type()).kind == CXType_Pointer ||
           (variable.kind() == CXCursor_ParmDecl && is_array(variable.type()));
}

inline std::string name_of(CXType type) { return take_string(clang_getTypeSpelling(type)); }

inline std::vector<CXCursor> fields_of(CXType record) {
    std::vector<CXCursor> fields;
    clang_Type_visitFields(
        record,
        [](CXCursor field, CXClientData list) {
            static_cast<std::vector<CXCursor>*>(list)->push_back(field);
            return CXVisit_Continue;
        },
        &fields);
    return fields;
}

/// Whether an object of the type can keep an address. A class that is not plain data is taken to.
inline bool holds_address(CXType type) {
    if (is_array(type)) {
        return holds_address(element_of(type));
    }
    if (type.kind != CXType_Record) {
        return type.kind == CXType_Pointer || is_reference(type);
    }
    bool holds = clang_isPODType(type) == 0;
    for (const CXCursor field : fields_of(type)) {
        holds = holds || holds_address(Entity(field).type());
    }
    return holds;
}

} // namespace crosstune::translator
