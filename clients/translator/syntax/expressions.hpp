// The parts of an expression, and how it is written in the file.
#pragma once

#include "clients/translator/syntax/block.hpp"

namespace crosstune::translator {

/// Of a unary, binary or assigning operator. Empty for anything else, and before libclang 17 for an
/// operator in a macro's body.
std::string operator_of(const File& file, const Node& node);

/// What parentheses, a conversion or a cast are applied to, or null.
const Node* converted_operand(const Node& node);
const Node& without_conversions(const Node& node);
/// The outermost of the parentheses and implicit conversions around it, or itself.
const Node& with_conversions(const Node& node);

/// The object or pointer before a member's name; null for an implicit `this`.
const Node* base_of(const Node& member);
/// The pointer or array of a subscript, and its index.
std::pair<const Node*, const Node*> parts_of_subscript(const Node& subscript);
const Node* initialiser_of(const Node& variable);

bool is_dereference(const File& file, const Node& node);
bool is_address_of(const File& file, const Node& node);
/// A parameter that is declared as an array has an array's type too, but is none.
bool is_array_object(const Node& node);
/// Within `sizeof` or `alignof`.
bool is_unevaluated(const Node& node);
/// Whether it has a `sizeof`, and reads nothing.
bool only_measures(const Node& node);
/// A name of a variable, which may be a static member.
bool names_variable(const Node& node);
bool names_field(const Node& node);

/// From its first token to its last, where the file has them; a macro's body has the macro's call.
Tokens written_tokens(const File& file, const Node& node);
/// Whether its tokens are one call of a macro, or a part of one that the file does not spell.
bool lies_in_macro(const File& file, const Node& node);
/// Whether it comes from or through a macro that other options may give another form.
bool varies_with_options(const File& file, const Node& node);
/// Whether its tokens are all of it and nothing else, so that they can be copied or wrapped.
bool is_written_out(const File& file, const Node& node);

} // namespace crosstune::translator
