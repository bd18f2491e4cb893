#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

/// An array as a tuner hands it to a kernel. Strides count elements.
struct array_handle {
    void* data;
    index extent[max_rank];
    index stride[max_rank];
};

/// A non-owning array, indexed in its declared order of dimensions whatever its layout.
/// Only the dimension with stride 1 is part of the type, because vectorising depends on nothing
/// else: padding, and the order of the other dimensions, change with no recompile.
template <class T, int Rank, int UnitDimension = Rank - 1>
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
    CROSSTUNE_INLINE T& operator()(Index... position) const {
        static_assert(sizeof...(Index) == Rank, "give one index for each dimension of the view");
        return data_[offset<0>(position...)];
    }

    CROSSTUNE_INLINE index extent(int dimension) const { return extent_[dimension]; }

private:
    template <int D, class... Rest>
    CROSSTUNE_INLINE index offset(index first, Rest... rest) const {
        const index here = D == UnitDimension ? first : first * stride_[D];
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
