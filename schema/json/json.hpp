// The JSON library, for source files only: it is slow to compile.
#pragma once

#include "schema/value.hpp"

#include <nlohmann/json.hpp>

namespace crosstune::inline schema {

using Json = nlohmann::ordered_json;

/// Takes comments and a byte-order mark; refuses repeated keys and deep nesting.
/// Throws InputError, with the line and column.
Json parse_json(std::string_view text);

/// Bytes that are not UTF-8, as a compiler may print, become U+FFFD.
std::string dump_json(const Json& json, int indent = -1);

/// Throws InputError for null, lists and objects.
Value to_value(const Json& json);

} // namespace crosstune::inline schema
