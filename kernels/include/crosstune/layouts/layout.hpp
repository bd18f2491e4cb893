// A layout says in what order an array's elements lie; a mapping is a layout applied to a shape.
#pragma once

#include <crosstune/view.hpp>

namespace crosstune {

struct layout {
    int rank = 1;
    /// The declared dimensions, from 0, outermost in memory first.
    int order[max_rank]{0, 1, 2, 3};
    /// A power of two. This many neighbours of the last declared dimension stay together,
    /// innermost of all, and `order` places such blocks.
    int lanes = 1;
    bool padded = false;
};

struct shape {
    index extent[max_rank];
};

struct mapping {
    int rank;
    int lanes;
    index extent[max_rank];
    /// In elements. That of the last dimension is from one block of lanes to the next.
    index stride[max_rank];
    /// How many to allocate, padding included.
    index elements;

    template <class... Index>
    [[nodiscard]] constexpr index offset(Index... position) const {
        const index at[max_rank]{static_cast<index>(position)...};
        index sum = at[rank - 1] / lanes * stride[rank - 1] + at[rank - 1] % lanes;
        for (int d = 0; d + 1 < rank; ++d) {
            sum += at[d] * stride[d];
        }
        return sum;
    }
};

namespace detail {

/// With an odd number of cache lines between them, neighbouring rows and planes fall into
/// different cache sets. Short strides, such as a struct's, are left alone.
constexpr index padded_stride(index stride, index element_bytes) {
    constexpr index line = 64;
    const index lines = (stride * element_bytes + line - 1) / line;
    return lines < 4 ? stride : ((lines | 1) * line + element_bytes - 1) / element_bytes;
}

/// Fills in `stride` and returns the number of elements. The tuner uses it too, for any rank.
template <class Dimension, class Index>
constexpr Index lay_out(int rank, const Dimension* order, const Index* extent, Index lanes,
                        bool padded, Index element_bytes, Index* stride) {
    Index elements = lanes;
    for (int i = rank - 1; i >= 0; --i) {
        const auto d = static_cast<int>(order[i]);
        const Index together = d == rank - 1 ? lanes : 1;
        // The innermost stride is compiled into views, and so is never padded.
        stride[d] = padded && i < rank - 1 ? padded_stride(elements, element_bytes) : elements;
        elements = stride[d] * ((extent[d] + together - 1) / together);
    }
    return elements;
}

} // namespace detail

constexpr mapping map_layout(const layout& how, const shape& sizes, index element_bytes) {
    mapping map{how.rank, how.lanes, {}, {}, 0};
    for (int d = 0; d < how.rank; ++d) {
        map.extent[d] = sizes.extent[d];
    }
    map.elements = detail::lay_out(how.rank, how.order, map.extent, index{how.lanes}, how.padded,
                                   element_bytes, map.stride);
    return map;
}

/// The view for a layout. `Fields`, if not 0, is the extent of the first dimension of an AoS or
/// AoSoA array with no padding; knowing it lets a compiler vectorise.
template <class T, layout How, int Fields = 0>
using view_in = view<T, How.rank, How.order[How.rank - 1], Fields * How.lanes, How.lanes>;

/// What a view is made from.
template <class T>
constexpr array_handle handle_of(T* data, const mapping& map) {
    array_handle handle{const_cast<void*>(static_cast<const void*>(data)), {}, {}};
    for (int d = 0; d < map.rank; ++d) {
        handle.extent[d] = map.extent[d];
        handle.stride[d] = map.stride[d];
    }
    return handle;
}

} // namespace crosstune
