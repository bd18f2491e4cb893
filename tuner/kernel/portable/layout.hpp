#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace crosstune::inline kernel {

using Shape = std::vector<std::int64_t>;

struct Layout {
    /// The declared dimensions, from 0, outermost in memory first.
    std::vector<std::size_t> order;
    bool padded = false;
    /// For AoSoA: this many neighbours of the last declared dimension stay together, innermost.
    std::int64_t lanes = 1;
};

/// `row`, `column`, `soa`, `aos`, `aosoa8`, or digits such as `2314`; any of them with `+pad`.
/// Throws InputError.
Layout parse_layout(std::string_view text, std::size_t rank);

/// Where a layout puts the elements of one array.
struct Placement {
    /// In elements, for each declared dimension. The last is from one block of lanes to the next.
    Shape strides;
    /// Padding included.
    std::int64_t elements = 0;
    std::int64_t lanes = 1;

    auto operator<=>(const Placement&) const = default;
};

Placement place(const Layout& layout, const Shape& shape, std::int64_t element_bytes);

} // namespace crosstune::inline kernel
