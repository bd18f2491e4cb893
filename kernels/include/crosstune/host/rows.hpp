// The vectorised innermost loops of the host back end.
//
// Each works on `Count` rows at once, which keeps more loads in flight and lets neighbouring rows
// of a stencil share theirs. `at(function, r, i)` calls a function with the indices of point `i`
// of row `r`.
#pragma once

#include <crosstune/host/streaming.hpp>
#include <crosstune/pack.hpp>
#include <crosstune/range.hpp>

// GCC gives every local of an `omp simd` loop whose address is taken one copy per lane, which
// stops it vectorising bodies that hold lambdas; `ivdep` makes the same promise without that.
#if defined(__GNUC__) && !defined(__clang__)
#define CROSSTUNE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define CROSSTUNE_INDEPENDENT _Pragma("omp simd")
#endif

namespace crosstune::detail {

template <class Body>
struct visit_row {
    /// Its stores stand between the rows' loads, so nothing would be shared.
    static constexpr bool interleaves = false;

    Body body;

    template <int Count, bool /*Fast*/, class At>
    CROSSTUNE_INLINE int run(span row, const At& at) const {
        const index end = row.end;
        CROSSTUNE_INDEPENDENT
        for (index i = row.begin; i < end; ++i) {
            at(body, 0, i);
        }
        return 0;
    }
};

/// A row is summed in the body's own type, so that `float` terms fill whole vectors. Integers could
/// overflow in it, so they take the result's if that is wider.
template <class Body, class Result>
struct sum_row {
    static constexpr bool interleaves = true;

    Body body;

    template <int Count, class At>
    CROSSTUNE_INLINE auto column(const At& at, index i) const {
        if constexpr (Count == 1) {
            using term = decltype(+at(body, 0, i));
            if constexpr (sizeof(term) < sizeof(Result) && term{1} / term{2} == term{0}) {
                return static_cast<Result>(at(body, 0, i));
            } else {
                return +at(body, 0, i);
            }
        } else {
            const auto before = column<Count - 1>(at, i);
            return before + at(body, Count - 1, i);
        }
    }

    template <int Count, bool /*Fast*/, class At>
    CROSSTUNE_INLINE auto run(span row, const At& at) const {
        decltype(column<1>(at, 0)) total{};
        const index end = row.end;
#pragma omp simd reduction(+ : total)
        for (index i = row.begin; i < end; ++i) {
            total += column<Count>(at, i);
        }
        return total;
    }
};

template <class View, class Body, bool Streaming>
struct assign_row {
    using element = typename View::element;
    static constexpr bool interleaves = true;
    static constexpr index per_line = line_bytes / static_cast<index>(sizeof(element));
    static constexpr bool streams =
        Streaming && View::unit_dimension == View::rank - 1 && line_bytes % sizeof(element) == 0;

    View out;
    Body body;
    index prefetch_bytes;

    /// Rows that are left over are not `Fast`, which spares compiling them to stream.
    template <int Count, bool Fast, class At>
    CROSSTUNE_INLINE int run(span row, const At& at) const {
        if constexpr (streams && Fast) {
            const span lines = whole_lines<Count>(row, at);
            stream<Count>(lines, at);
            if constexpr (View::rank > 1) {
                // A store that misses holds up all the streaming ones behind it.
                for (int r = Count + 1; r <= 2 * Count && lines.begin != row.begin; ++r) {
                    __builtin_prefetch(&at(out, r, row.begin), 1);
                    __builtin_prefetch(&at(out, r, row.end - 1), 1);
                }
            }
#pragma GCC unroll 1
            for (int side = 0; side < 2; ++side) {
                store<Count>(side == 0 ? span{row.begin, lines.begin} : span{lines.end, row.end},
                             at);
            }
        } else {
            store<Count>(row, at);
        }
        return 0;
    }

private:
    /// Every row is computed before any is stored.
    template <int Count, int Row = 0, class At>
    CROSSTUNE_INLINE void store_column(const At& at, index i) const {
        const element value = at(body, Row, i);
        if constexpr (Row + 1 < Count) {
            store_column<Count, Row + 1>(at, i);
        }
        at(out, Row, i) = value;
    }

    template <int Count, class At>
    CROSSTUNE_INLINE void store(span row, const At& at) const {
        const index end = row.end;
        CROSSTUNE_INDEPENDENT
        for (index i = row.begin; i < end; ++i) {
            store_column<Count>(at, i);
        }
    }

    /// The part of the rows that fills cache lines; none if their lines start at different points.
    template <int Count, class At>
    CROSSTUNE_INLINE span whole_lines(span row, const At& at) const {
        const auto into_line = [&](int r) {
            return static_cast<index>(reinterpret_cast<__UINTPTR_TYPE__>(&at(out, r, row.begin)) %
                                      line_bytes);
        };
        const index skipped = (line_bytes - into_line(0)) % line_bytes;
        const index first = row.begin + skipped / static_cast<index>(sizeof(element));
        if (first >= row.end || skipped % sizeof(element) != 0 ||
            (Count > 1 && into_line(1) != into_line(0))) {
            return {row.begin, row.begin};
        }
        return {first, first + (row.end - first) / per_line * per_line};
    }

    template <int Count, int Row = 0, class At>
    CROSSTUNE_INLINE void fill_column(element (*lines)[per_line], const At& at, index i,
                                      index lane) const {
        const element value = at(body, Row, i + lane);
        if constexpr (Row + 1 < Count) {
            fill_column<Count, Row + 1>(lines, at, i, lane);
        }
        lines[Row][lane] = value;
    }

    /// Several rows go a register at a time: GCC leaves a longer loop rolled, and then runs out of
    /// registers for its pointers.
    template <int Count, index First = 0, class At>
    CROSSTUNE_INLINE void fill_lines(element (*lines)[per_line], const At& at, index i) const {
        constexpr index per_register = vector_bytes * per_line / line_bytes;
        constexpr index end = Count == 1 || per_register == 0 ? per_line : First + per_register;
#pragma omp simd
        for (index lane = First; lane < end; ++lane) {
            fill_column<Count>(lines, at, i, lane);
        }
        if constexpr (end < per_line) {
            fill_lines<Count, end>(lines, at, i);
        }
    }

    template <int Count, class At>
    CROSSTUNE_INLINE void stream(span row, const At& at) const {
        for (index i = row.begin; i < row.end; i += per_line) {
            alignas(line_bytes) element lines[Count][per_line];
            fill_lines<Count>(lines, at, i);
            CROSSTUNE_UNROLL
            for (int r = 0; r < Count; ++r) {
                if constexpr (requires { body.crosstune_leading; }) {
                    const char* leading = at(body.crosstune_leading, r, i);
                    __builtin_prefetch(leading + prefetch_bytes);
                }
                stream_line(&at(out, r, i), lines[r]);
            }
        }
    }
};

} // namespace crosstune::detail
