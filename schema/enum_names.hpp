// Every enumeration that is stored or sent has a `names_of_values` overload beside it, which
// lists its names in the order of its values.
#pragma once

#include "system/errors.hpp"
#include "system/text.hpp"

#include <type_traits>

namespace crosstune::inline schema {

template <class Enum>
    requires std::is_enum_v<Enum>
std::string to_text(Enum value) {
    return names_of_values(value).at(static_cast<std::size_t>(value));
}

/// Throws InputError, listing the choices.
template <class Enum>
Enum parse_enum(std::string_view name) {
    const std::vector<std::string> names = names_of_values(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) {
            return static_cast<Enum>(i);
        }
    }
    throw InputError("unknown value \"" + std::string(name) + "\" (" +
                     suggest(name, names, "the choices") + ")");
}

/// Whether a table has one row for each value of an enumeration, in order.
template <class Table, class Row, class Enum>
consteval bool has_row_for_each(const Table& table, Enum Row::* key, Enum last) {
    for (std::size_t i = 0; i < table.size(); ++i) {
        if (table[i].*key != static_cast<Enum>(i)) {
            return false;
        }
    }
    return table.back().*key == last;
}

} // namespace crosstune::inline schema
