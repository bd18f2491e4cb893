// What a fuzz target gives, and what it may use.
#pragma once

#include "system/errors.hpp"

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace crosstune::fuzz {

/// Defined by each target. Any exception that leaves it is a finding.
void try_input(std::string_view input);

inline void require(bool holds, const char* promise) {
    if (!holds) {
        throw std::logic_error(std::string("broken promise: ") + promise);
    }
}

/// What `action` gives, or nothing if it refuses the input as it must: with an InputError that
/// starts with the place.
template <class Action>
auto unless_refused(std::string_view place, Action action) -> std::optional<decltype(action())> {
    try {
        return action();
    } catch (const InputError& error) {
        if (!std::string_view(error.what()).starts_with(place)) {
            throw;
        }
        return std::nullopt;
    }
}

} // namespace crosstune::fuzz
