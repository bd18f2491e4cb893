// Runs the rows of one tile.
#pragma once

#include <crosstune/host/rows.hpp>

// GCC would turn a body that only copies into a memcpy of 16-byte moves, which the wider loads of
// a streaming store cannot be forwarded from.
#if defined(__GNUC__) && !defined(__clang__)
#define CROSSTUNE_TILE_FUNCTION                                                                    \
    __attribute__((flatten, optimize("no-tree-loop-distribute-patterns")))
#else
#define CROSSTUNE_TILE_FUNCTION __attribute__((flatten))
#endif

namespace crosstune::detail {

template <class Sum, class Nest, class Row, int Interleave>
struct tile_work {
    /// Rows with bounds of their own differ in length.
    static constexpr int together = Row::interleaves && !Nest::has_row_bounds ? Interleave : 1;

    Nest loops;
    Row row;

    CROSSTUNE_TILE_FUNCTION static Sum run(const void* work, const span* tile) {
        // With a local copy the compiler knows that no store changes what the body captured.
        const tile_work local = *static_cast<const tile_work*>(work);
        return local.descend(tile);
    }

private:
    template <class... Outer>
    CROSSTUNE_INLINE Sum descend(const span* tile, Outer... outer) const {
        const span here = tile[sizeof...(Outer)];
        Sum total{};
        if constexpr (Nest::rank == 1) {
            total = parts_of_loop(here);
        } else if constexpr (sizeof...(Outer) + 2 == Nest::rank) {
            const span columns = tile[Nest::rank - 1];
            index j = here.begin;
            for (; j + together <= here.end; j += together) {
                total += rows_from<together>(columns, j, outer...);
            }
            if constexpr (together > 1) {
                for (; j < here.end; ++j) {
                    total += rows_from<1>(columns, j, outer...);
                }
            }
        } else {
            for (index i = here.begin; i < here.end; ++i) {
                total += descend(tile, outer..., i);
            }
        }
        return total;
    }

    template <int Count, class... Outer>
    CROSSTUNE_INLINE Sum rows_from(span columns, index j, Outer... outer) const {
        const auto at = [=](const auto& function, int r, index i) -> decltype(auto) {
            return function(outer..., j + r, i);
        };
        constexpr bool fast = Count == together;
        return static_cast<Sum>(
            row.template run<Count, fast>(loops.row_at(columns, outer..., j), at));
    }

    /// A single loop has no rows, so equal parts of it take their place.
    CROSSTUNE_INLINE Sum parts_of_loop(span all) const {
        // Whole cache lines of any type, so that the parts can stream together.
        constexpr index multiple = together == 1 ? 1 : line_bytes;
        const index length = all.size() / (together * multiple) * multiple;
        const auto at = [=](const auto& function, int r, index i) -> decltype(auto) {
            return function(i + r * length);
        };
        Sum total =
            static_cast<Sum>(row.template run<together, true>({all.begin, all.begin + length}, at));
        if constexpr (together > 1) {
            const span rest{all.begin + together * length, all.end};
            total += static_cast<Sum>(row.template run<1, false>(rest, at));
        }
        return total;
    }
};

} // namespace crosstune::detail
