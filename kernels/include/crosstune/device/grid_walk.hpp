// How the threads of a grid share out a nest of loops.
#pragma once

#include <crosstune/range.hpp>

namespace crosstune {

/// The settings that are compiled in.
template <int Collapse = max_rank, int Items = 1, bool WideLoads = false,
          index LongestLoop = (1L << 30)>
struct grid_mapping {
    /// How many loops, from the outermost, are mapped to the grid.
    static constexpr int collapse = Collapse;
    static constexpr int items = Items;
    static constexpr bool wide_loads = WideLoads;
    /// A longer mapped loop takes several launches, so that every thread counts in 32 bits.
    static constexpr index longest_loop = LongestLoop;
};

namespace detail {

/// The innermost mapped loop goes to x, the next to y, and the others to z. In one step a thread
/// takes `items` times `lanes` points. Lanes are neighbours along the innermost loop, from a
/// multiple of their number on. Items are neighbours along the outermost loop, where a stencil
/// reuses what it loaded; if that loop is x they lie a block apart, so that loads coalesce.
template <class Mapping, class Nest, int Lanes>
class grid_walk {
public:
    static constexpr int rank = Nest::rank;
    static constexpr int mapped = Mapping::collapse < rank ? Mapping::collapse : rank;
    static constexpr int axes = mapped < 3 ? mapped : 3;

    CROSSTUNE_INLINE explicit grid_walk(const Nest& loops) : loops_(loops) {
        for (int d = 0; d < mapped; ++d) {
            counts_[d] = static_cast<unsigned>((loops.loop[d].end - start(d) - 1) / width(d) + 1);
        }
    }

    CROSSTUNE_INLINE unsigned threads_along(int axis) const {
        if (axis >= axes) {
            return 1;
        }
        return axis == 2 && mapped == 4 ? steps(0) * steps(1) : steps(mapped - 1 - axis);
    }

    /// Calls `task.compute(indices...)` at each of this thread's points, and hands the values of
    /// one or all lanes to `task.finish<count>(values, first point)`.
    template <class Task>
    CROSSTUNE_INLINE void run(Task& task) const {
        if constexpr (mapped == 1) {
            const unsigned per_block = blockDim.x * items;
            for (unsigned x = blockIdx.x * per_block + threadIdx.x; x < counts_[0];
                 x += gridDim.x * per_block) {
                const unsigned step[1]{x};
                visit(step, task);
            }
        } else {
            const unsigned planes = threads_along(2);
            for (unsigned z = mapped > 2 ? blockIdx.z : 0; z < planes;
                 z += mapped > 2 ? gridDim.z : 1) {
                run_plane(z, task);
            }
        }
    }

private:
    static constexpr int items = Mapping::items;
    static constexpr int lanes = mapped == rank ? Lanes : 1;
    static constexpr int last = rank - 1;

    struct point {
        index at[rank];
        bool exists;
    };

    CROSSTUNE_INLINE static constexpr int width(int d) { return d == last ? lanes : 1; }
    CROSSTUNE_INLINE index start(int d) const { return loops_.loop[d].begin & -width(d); }
    CROSSTUNE_INLINE unsigned steps(int d) const {
        return d == 0 ? (counts_[0] + items - 1) / items : counts_[d];
    }

    template <class Task>
    CROSSTUNE_INLINE void run_plane(unsigned z, Task& task) const {
        unsigned step[mapped]{z};
        if constexpr (mapped == 4) {
            step[0] = z / counts_[1];
            step[1] = z % counts_[1];
        }
        for (unsigned y = blockIdx.y * blockDim.y + threadIdx.y; y < steps(mapped - 2);
             y += gridDim.y * blockDim.y) {
            for (unsigned x = blockIdx.x * blockDim.x + threadIdx.x; x < steps(mapped - 1);
                 x += gridDim.x * blockDim.x) {
                step[mapped - 2] = y;
                step[mapped - 1] = x;
                visit(step, task);
            }
        }
    }

    /// The sum, with its low half added on its own. Offsets are made of that half, and the
    /// compiler otherwise computes them in 64 bits and cuts them short.
    CROSSTUNE_INLINE static index advanced(index from, unsigned by) {
        unsigned low = static_cast<unsigned>(from) + by;
#ifdef __CUDACC_RTC__
        asm("" : "+r"(low));
#endif
        return ((from + by) & -(1L << 32)) | low;
    }

    CROSSTUNE_INLINE point point_of(const unsigned* step, int item, int lane) const {
        const unsigned first = mapped == 1 ? step[0] + item * blockDim.x : step[0] * items + item;
        point here{{}, items == 1 || first < counts_[0]};
#pragma unroll
        for (int d = 0; d < mapped; ++d) {
            here.at[d] = advanced(start(d), (d == 0 ? first : step[d]) * width(d));
        }
        here.at[last] |= lane;
        return here;
    }

    CROSSTUNE_INLINE span row_at(const index* at) const {
        return call_at<last>(
            [this](auto... outer) { return loops_.row_at(loops_.loop[last], outer...); }, at);
    }

    /// Whether the point, and the `count - 1` after it in its row, belong to the nest.
    CROSSTUNE_INLINE bool holds(const point& here, int count) const {
        if (!here.exists || (lanes == 1 && !Nest::has_row_bounds)) {
            return here.exists;
        }
        const span row = row_at(here.at);
        return here.at[last] >= row.begin && here.at[last] + count <= row.end;
    }

    template <class Task>
    CROSSTUNE_INLINE static auto compute_at(const index* at, Task& task) {
        return call_at<rank>([&](auto... position) { return task.compute(position...); }, at);
    }

    template <int D, class Task>
    CROSSTUNE_INLINE void descend(point& here, Task& task) const {
        if constexpr (D == rank) {
            const auto value = compute_at(here.at, task);
            task.template finish<1>(&value, here.at);
        } else {
            const span loop = D == last ? row_at(here.at) : loops_.loop[D];
            for (here.at[D] = loop.begin; here.at[D] < loop.end; ++here.at[D]) {
                descend<D + 1>(here, task);
            }
        }
    }

    /// With every load before the first store, loads overlap, and repeated ones are dropped.
    template <class Task>
    CROSSTUNE_INLINE void visit_all(const unsigned* step, Task& task) const {
        decltype(compute_at(nullptr, task)) values[items * lanes];
#pragma unroll
        for (int n = 0; n < items * lanes; ++n) {
            values[n] = compute_at(point_of(step, n / lanes, n % lanes).at, task);
        }
#pragma unroll
        for (int item = 0; item < items; ++item) {
            task.template finish<lanes>(&values[item * lanes], point_of(step, item, 0).at);
        }
    }

    template <class Task>
    CROSSTUNE_INLINE void visit(const unsigned* step, Task& task) const {
        if constexpr (mapped == rank && items * lanes > 1) {
            bool whole = true;
#pragma unroll
            for (int item = 0; item < items; ++item) {
                whole &= holds(point_of(step, item, 0), lanes);
            }
            if (whole) {
                visit_all(step, task);
                return;
            }
        }
#pragma unroll 1
        for (int n = 0; n < items * lanes; ++n) {
            point here = point_of(step, n / lanes, n % lanes);
            if (mapped == rank ? holds(here, 1) : here.exists) {
                descend<mapped>(here, task);
            }
        }
    }

    Nest loops_;
    /// The indices of each mapped loop; of the innermost, the groups of lanes.
    unsigned counts_[mapped]{};
};

} // namespace detail
} // namespace crosstune
