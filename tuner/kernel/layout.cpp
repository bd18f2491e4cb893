#include "tuner/kernel/layout.hpp"

#include "schema/errors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace crosstune {
namespace {

/// With an odd number of cache lines between them, neighbouring rows and planes fall into
/// different cache sets. Short strides, such as a struct's, are left alone.
std::int64_t pad(std::int64_t stride, std::int64_t element_bytes) {
    constexpr std::int64_t line_bytes = 64;
    const std::int64_t lines = (stride * element_bytes + line_bytes - 1) / line_bytes;
    return lines < 4 ? stride : (lines | 1) * line_bytes / element_bytes;
}

} // namespace

Layout parse_layout(std::string_view text, std::size_t rank) {
    constexpr std::string_view suffix = "+pad";
    Layout layout{.order = std::vector<std::size_t>(rank), .padded = text.ends_with(suffix)};
    const std::string_view name = text.substr(0, text.size() - (layout.padded ? suffix.size() : 0));
    std::iota(layout.order.begin(), layout.order.end(), 0);
    if (name == "column") {
        std::ranges::reverse(layout.order);
    } else if (name == "aos") {
        // Not ranges::rotate, which Clang 14 cannot compile; the benchmarks build this file with
        // it.
        std::rotate(layout.order.begin(), layout.order.begin() + (rank > 0 ? 1 : 0),
                    layout.order.end());
    } else if (name != "row" && name != "soa") {
        std::vector<std::size_t> order;
        for (const char digit : name) {
            order.push_back(static_cast<std::size_t>(digit - '1'));
        }
        if (!std::ranges::is_permutation(order, layout.order)) {
            throw InputError(fmt::format(
                R"("{}" is neither a parameter nor a layout for {} dimensions (use row, column, )"
                "soa, aos, or each digit from 1 to {} once; add +pad for padding)",
                text, rank, rank));
        }
        layout.order = order;
    }
    return layout;
}

Placement place(const Layout& layout, const Shape& shape, std::int64_t element_bytes) {
    Placement placement{.strides = Shape(shape.size()), .elements = 1};
    for (std::size_t i = shape.size(); i-- > 0;) {
        const std::size_t dimension = layout.order[i];
        const std::int64_t inner = placement.elements;
        placement.strides[dimension] = layout.padded ? pad(inner, element_bytes) : inner;
        placement.elements = placement.strides[dimension] * shape[dimension];
    }
    return placement;
}

} // namespace crosstune
