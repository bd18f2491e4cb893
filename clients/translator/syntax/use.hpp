// What the code around an expression does with the object that it names.
#pragma once

#include "clients/translator/syntax/syntax.hpp"

namespace crosstune::translator {

/// From harmless to fatal. An object escapes when its address is taken or a reference is bound.
enum class Use : unsigned char { read, write, escapes_to_pointer, escapes_to_call };

Use use_of(const Node& object, bool is_cpp);

/// The subscript expression that has `base` before its brackets, or null.
const Node* subscript_of(const Node& base);

/// The first ancestor that is neither parentheses nor an implicit conversion.
const Node& context_of(const Node& expression);

/// Whether it may assign, count or call.
bool has_effects(const Node& expression);

} // namespace crosstune::translator
