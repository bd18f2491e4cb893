// Questions about libclang's canonical types.
#pragma once

#include "clients/transform/syntax.hpp"

namespace crosstune::transform {

inline bool is_array(CXType type) {
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray ||
           type.kind == CXType_VariableArray;
}

inline bool is_reference(CXType type) {
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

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

} // namespace crosstune::transform
