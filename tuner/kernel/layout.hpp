#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace crosstune {

using Shape = std::vector<std::int64_t>;

struct Layout {
    /// The declared dimensions, from 0, outermost in memory first.
    std::vector<std::size_t> order;
    bool padded = false;
};

/// `row`, `column`, `soa`, `aos`, or digits such as `2314`; any of them with `+pad`.
/// Throws InputError.
Layout parse_layout(std::string_view text, std::size_t rank);

/// Where a layout puts the elements of one array.
struct Placement {
    /// In elements, for each declared dimension.
    Shape strides;
    /// Padding included.
    std::int64_t elements = 0;

    auto operator<=>(const Placement&) const = default;
};

Placement place(const Layout& layout, const Shape& shape, std::int64_t element_bytes);

} // namespace crosstune
