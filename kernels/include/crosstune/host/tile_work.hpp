// Runs the rows of one tile.
#pragma once

#include <crosstune/host/partition.hpp>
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

/// `Reduction` is `no_total` for rows that give nothing.
template <class Nest, class Row, class Reduction, int Interleave>
struct tile_work {
    using value = typename Reduction::value;
    static_assert(sizeof(value) <= most_total_bytes && alignof(value) <= 64,
                  "a reduction's value has at most 256 bytes");

    /// Rows with bounds of their own differ in length.
    static constexpr int together = Row::interleaves && !Nest::has_row_bounds ? Interleave : 1;
    static constexpr bool reduces = !__is_same(Reduction, no_total);

    Nest loops;
    Row row;
    Reduction by;
    value* result = nullptr;

    [[nodiscard]] shared_work shared() const {
        if constexpr (reduces || Row::streams) {
            return {this, run, frame, together};
        } else {
            return {this, run, nullptr, together};
        }
    }

    /// Over the whole nest, on this thread.
    CROSSTUNE_INLINE void run_here() const {
        value total = by.identity;
        descend(total, loops.loop);
    }

private:
    CROSSTUNE_TILE_FUNCTION static void run(const void* work, const span* tile, void* own) {
        // With a local copy the compiler knows that no store changes what the body captured.
        const tile_work local = *static_cast<const tile_work*>(work);
        value total = local.by.identity;
        local.descend(total, tile);
        if constexpr (reduces) {
            *static_cast<value*>(own) = local.by.combine(*static_cast<value*>(own), total);
        }
    }

    static void frame(const void* work, [[maybe_unused]] void* own, bool is_end) {
        [[maybe_unused]] const auto& self = *static_cast<const tile_work*>(work);
        if (Row::streams && is_end) {
            finish_streaming();
        }
        if constexpr (reduces) {
            if (is_end) {
#pragma omp critical(crosstune_total)
                *self.result = self.by.combine(*self.result, *static_cast<value*>(own));
            } else {
                __builtin_memcpy(own, &self.by.identity, sizeof(value));
            }
        }
    }

    template <class... Outer>
    CROSSTUNE_INLINE void descend(value& total, const span* tile, Outer... outer) const {
        const span here = tile[sizeof...(Outer)];
        if constexpr (Nest::rank == 1) {
            parts_of_loop(total, here);
        } else if constexpr (sizeof...(Outer) + 2 == Nest::rank) {
            const span columns = tile[Nest::rank - 1];
            for (index j = here.begin; j < here.end; j += together) {
                const auto at = [=](const auto& function, int r, index i) -> decltype(auto) {
                    return function(outer..., j + r, i);
                };
                const index rows = here.end - j < together ? here.end - j : together;
                run_rows(total, loops.row_at(columns, outer..., j), at, static_cast<int>(rows), 0);
            }
        } else {
            for (index i = here.begin; i < here.end; ++i) {
                descend(total, tile, outer..., i);
            }
        }
    }

    /// A single loop has no rows, so equal parts of it take their place.
    CROSSTUNE_INLINE void parts_of_loop(value& total, span all) const {
        // Whole cache lines of any type, so that the parts can stream together.
        constexpr index multiple = together == 1 ? 1 : line_bytes;
        const index length = all.size() / (together * multiple) * multiple;
        const auto at = [=](const auto& function, int r, index i) -> decltype(auto) {
            return function(i + r * length);
        };
        run_rows(total, {all.begin, all.begin + length}, at, together,
                 all.size() - together * length);
    }

    /// The last row is longer by `more`. What the rows cannot do together or in whole lines goes
    /// through one plain loop, since each further copy of the body lengthens the compile.
    template <class At>
    CROSSTUNE_INLINE void run_rows(value& total, span columns, const At& at, int rows,
                                   index more) const {
        if constexpr (together == 1 && !Row::streams) {
            total = by.combine(total, row.template run<1>(columns, at));
        } else {
            const span done = rows == together ? row.template fast_part<together>(columns, at)
                                               : span{columns.begin, columns.begin};
            if (done.begin < done.end) {
                total = by.combine(total, row.template run_fast<together>(done, at));
            }
            CROSSTUNE_PLAIN_LOOP
            for (int piece = 0; piece < 2 * rows; ++piece) {
                const int r = piece / 2;
                const span rest = piece % 2 == 0
                                      ? span{columns.begin, done.begin}
                                      : span{done.end, columns.end + (r + 1 == rows ? more : 0)};
                const auto in_row = [=](const auto& function, int /*first*/,
                                        index i) -> decltype(auto) { return at(function, r, i); };
                if (rest.begin < rest.end) {
                    total = by.combine(total, row.template run<1>(rest, in_row));
                }
            }
        }
    }
};

} // namespace crosstune::detail
