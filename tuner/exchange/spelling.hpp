// Tells when two spellings are one name or one value. Text that is not UTF-8 is left as it is.
#pragma once

#include "schema/value.hpp"

#include <optional>

namespace crosstune::exchange {

/// False also for a form that is longer than it need be, and for half of a surrogate pair.
bool is_utf8(std::string_view text);

/// The text as it looks: composed (NFC), without invisible characters, and with an ordinary space
/// for each other kind.
std::string plain_text(std::string_view text);

/// As `plain_text`, with one space between words and none around them.
std::string plain_name(std::string_view name);

/// Equal for names that differ only as `plain_name` allows, in letter case, in the kind of a dash
/// or an apostrophe, or in the width of their characters.
std::string name_key(std::string_view name);

/// The integer that equals the number, if there is one.
std::optional<std::int64_t> as_whole(double number);
/// That integer, or else the number.
Value whole_if_possible(double number);

/// Equal for `16`, `16.0` and `"16"`; for `true`, `"True"`, `"on"` and `1`; for 0.1 in single and
/// double precision; and for `"(1, 2)"` and `"[1,2]"`. Other text keeps its letter case.
Value value_key(const Value& value);

} // namespace crosstune::exchange
