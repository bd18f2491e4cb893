#pragma once

#include <crosstune/addressing.hpp>

namespace crosstune {

namespace detail {

constexpr int log2_of(int power) { return power <= 1 ? 0 : 1 + log2_of(power / 2); }

} // namespace detail

/// An array as a tuner hands it to a kernel. Strides count elements.
struct array_handle {
    void* data;
    index extent[max_rank];
    index stride[max_rank];
};

/// A non-owning array, indexed in its declared order of dimensions whatever its layout.
/// Only what vectorising depends on is part of the type: the dimension with stride 1 and, for an
/// array of small structs, `Fields`, the stride of the last dimension. Padding, and the order of
/// the other dimensions, change with no recompile.
/// With `Lanes` (AoSoA), the last dimension lies in blocks of that many elements: its stride is
/// from block to block, and the stride of `UnitDimension` is one block.
template <class T, int Rank, int UnitDimension = Rank - 1, int Fields = 0, int Lanes = 1>
class view {
    static_assert(Rank >= 1 && Rank <= max_rank, "a view has 1 to 4 dimensions");
    static_assert(UnitDimension >= 0 && UnitDimension < Rank);
    static_assert(Lanes >= 1 && (Lanes & (Lanes - 1)) == 0, "lanes come in powers of two");

public:
    using element = T;
    static constexpr int rank = Rank;
    /// -1 if no dimension is contiguous throughout.
    static constexpr int unit_dimension = Lanes == 1 ? UnitDimension : -1;

    CROSSTUNE_INLINE explicit view(const array_handle& array) : data_(static_cast<T*>(array.data)) {
        for (int d = 0; d < Rank; ++d) {
            extent_[d] = array.extent[d];
            stride_[d] = static_cast<detail::offset_type>(array.stride[d]);
        }
    }

    template <class... Index>
    CROSSTUNE_INLINE decltype(auto) operator()(Index... position) const {
        return element_by(stride_, position...);
    }

    CROSSTUNE_INLINE index extent(int dimension) const { return extent_[dimension]; }

protected:
    template <class... Index>
    CROSSTUNE_INLINE decltype(auto) element_by(const detail::offset_type* strides,
                                               Index... position) const {
        static_assert(sizeof...(Index) == Rank, "give one index for each dimension of the view");
        const index at[]{static_cast<index>(position)...};
        const index in_row = Lanes == 1 ? at[UnitDimension] : at[Rank - 1] & (Lanes - 1);
        return detail::element_at(data_, offset<0>(strides, position...),
                                  static_cast<detail::offset_type>(in_row));
    }

private:
    template <int D, class... Rest>
    CROSSTUNE_INLINE static detail::offset_type offset(const detail::offset_type* strides,
                                                       index first, Rest... rest) {
        constexpr int known_stride = D == UnitDimension ? Lanes : D == Rank - 1 ? Fields : 0;
        const auto at = static_cast<detail::offset_type>(first);
        const detail::offset_type stride = known_stride != 0 ? known_stride : strides[D];
        if constexpr (sizeof...(Rest) > 0) {
            return at * stride + offset<D + 1>(strides, rest...);
        } else if constexpr (Lanes == 1) {
            return at * stride;
        } else {
            return (at >> lane_bits) * stride + (at & (Lanes - 1));
        }
    }

    static constexpr int lane_bits = detail::log2_of(Lanes);

    T* data_;
    index extent_[Rank]{};
    detail::offset_type stride_[Rank]{};
};

/// A view of an array whose strides are known to be these. A neighbour's address is then a
/// constant away, and takes no register.
template <class View, index... Strides>
struct with_strides : View {
    using plain = View;
    using View::View;

    template <class... Index>
    CROSSTUNE_INLINE decltype(auto) operator()(Index... position) const {
        const detail::offset_type strides[]{Strides...};
        return this->element_by(strides, position...);
    }
};

} // namespace crosstune
