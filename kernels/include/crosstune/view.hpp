#pragma once

#include <crosstune/addressing.hpp>

namespace crosstune {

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
template <class T, int Rank, int UnitDimension = Rank - 1, int Fields = 0>
class view {
    static_assert(Rank >= 1 && Rank <= max_rank, "a view has 1 to 4 dimensions");
    static_assert(UnitDimension >= 0 && UnitDimension < Rank);

public:
    using element = T;
    static constexpr int rank = Rank;
    static constexpr int unit_dimension = UnitDimension;

    CROSSTUNE_INLINE explicit view(const array_handle& array) : data_(static_cast<T*>(array.data)) {
        for (int d = 0; d < Rank; ++d) {
            extent_[d] = array.extent[d];
            stride_[d] = array.stride[d];
        }
    }

    template <class... Index>
    CROSSTUNE_INLINE decltype(auto) operator()(Index... position) const {
        static_assert(sizeof...(Index) == Rank, "give one index for each dimension of the view");
        const index at[]{static_cast<index>(position)...};
        return detail::element_at(data_, offset<0>(position...),
                                  static_cast<detail::offset_type>(at[UnitDimension]));
    }

    CROSSTUNE_INLINE index extent(int dimension) const { return extent_[dimension]; }

private:
    template <int D, class... Rest>
    CROSSTUNE_INLINE detail::offset_type offset(index first, Rest... rest) const {
        constexpr int known_stride = D == UnitDimension ? 1 : D == Rank - 1 ? Fields : 0;
        const detail::offset_type here =
            static_cast<detail::offset_type>(first) *
            (known_stride != 0 ? known_stride : static_cast<detail::offset_type>(stride_[D]));
        if constexpr (sizeof...(Rest) == 0) {
            return here;
        } else {
            return here + offset<D + 1>(rest...);
        }
    }

    T* data_;
    index extent_[Rank]{};
    index stride_[Rank]{};
};

} // namespace crosstune
