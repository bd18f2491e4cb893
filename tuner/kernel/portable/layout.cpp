#include "tuner/kernel/portable/layout.hpp"

#include "system/errors.hpp"

#include <crosstune/layouts/layout.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace crosstune::inline kernel {
namespace {

std::int64_t lanes_of(std::string_view name) {
    constexpr std::int64_t most_lanes = 1024;
    for (std::int64_t lanes = 2; lanes <= most_lanes; lanes *= 2) {
        if (name == fmt::format("aosoa{}", lanes)) {
            return lanes;
        }
    }
    throw InputError(
        fmt::format(R"("{}" needs its number of lanes, a power of two from 2 to {}, as in aosoa8)",
                    name, most_lanes));
}

} // namespace

Layout parse_layout(std::string_view text, std::size_t rank) {
    constexpr std::string_view suffix = "+pad";
    Layout layout{.order = std::vector<std::size_t>(rank), .padded = text.ends_with(suffix)};
    const std::string_view name = text.substr(0, text.size() - (layout.padded ? suffix.size() : 0));
    std::iota(layout.order.begin(), layout.order.end(), 0);
    if (name == "column") {
        std::ranges::reverse(layout.order);
    } else if (name == "aos" || name.starts_with("aosoa")) {
        layout.lanes = name == "aos" ? 1 : lanes_of(name);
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
                "soa, aos, aosoa8, or each digit from 1 to {} once; add +pad for padding)",
                text, rank, rank));
        }
        layout.order = order;
    }
    return layout;
}

Placement place(const Layout& layout, const Shape& shape, std::int64_t element_bytes) {
    Placement placement{.strides = Shape(shape.size()), .lanes = layout.lanes};
    placement.elements =
        detail::lay_out(static_cast<int>(shape.size()), layout.order.data(), shape.data(),
                        layout.lanes, layout.padded, element_bytes, placement.strides.data());
    return placement;
}

} // namespace crosstune::inline kernel
