// JSON for the types in this folder, without making their users parse a JSON library.
#pragma once

#include <string>
#include <string_view>

namespace crosstune::inline schema {

/// Equal values give equal text. `indent` is for people; by default there are no spaces.
template <class T>
std::string encode(const T& value, int indent = -1);

/// Absent keys keep their defaults. Throws InputError, naming the key.
template <class T>
T decode(std::string_view text);

std::string_view product_version();

} // namespace crosstune::inline schema
