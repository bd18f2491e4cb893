#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

namespace crosstune::inline schema {

using Value = std::variant<bool, std::int64_t, double, std::string>;

/// One value for each parameter.
using Settings = std::map<std::string, Value>;

/// Named sizes.
using Problem = std::map<std::string, std::int64_t>;

/// As a person would type it; strings are not quoted, and a float always shows that it is one.
std::string to_text(const Value& value);

/// `a=1 b=static`
std::string to_text(const Settings& settings);

/// `nx=256,ny=256`
std::string to_text(const Problem& problem);

/// The inverse of `to_text`. Throws InputError.
Problem parse_problem(std::string_view text);

} // namespace crosstune::inline schema
