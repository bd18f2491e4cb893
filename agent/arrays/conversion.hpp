// Between row-major data and an array's layout, by the portable library's conversion.
#pragma once

#include "tuner/kernel/portable/layout.hpp"

#include <cstddef>

namespace crosstune::arrays {

/// An array of at most `max_rank` dimensions in one layout, and the cores that convert it.
struct Conversion {
    Shape shape;
    Placement placement;
    std::int64_t element_bytes = 0;
    std::vector<int> cores;

    void from_dense(const std::byte* dense, std::byte* array) const;
    void to_dense(const std::byte* array, std::byte* dense) const;

    auto operator<=>(const Conversion&) const = default;
};

} // namespace crosstune::arrays
