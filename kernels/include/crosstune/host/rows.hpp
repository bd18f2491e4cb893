// The vectorised innermost loops of the host back end.
//
// Each works on `Count` rows at once, which keeps more loads in flight and lets neighbouring rows
// of a stencil share theirs. `at(function, r, i)` calls a function with the indices of point `i`
// of row `r`. Where rows go together or stream, `run_fast` takes their `fast_part`, and `run` the
// rest.
#pragma once

#include <crosstune/host/streaming.hpp>
#include <crosstune/pack.hpp>
#include <crosstune/prefetch.hpp>
#include <crosstune/range.hpp>
#include <crosstune/reduction.hpp>

// GCC gives every local of an `omp simd` loop whose address is taken one copy per lane, which
// stops it vectorising bodies that hold lambdas; `ivdep` makes the same promise without that.
#if defined(__GNUC__) && !defined(__clang__)
#define CROSSTUNE_INDEPENDENT _Pragma("GCC ivdep")
#else
#define CROSSTUNE_INDEPENDENT _Pragma("omp simd")
#endif

namespace crosstune::detail {

struct no_total {
    using value = int;
    static constexpr int identity = 0;
    CROSSTUNE_INLINE static int combine(int /*a*/, int /*b*/) { return 0; }
};

/// Unless they are `Independent`, the compiler must prove that the points are.
template <class Body, bool Independent = true>
struct visit_row {
    /// Its stores stand between the rows' loads, so nothing would be shared.
    static constexpr bool interleaves = false;
    static constexpr bool streams = false;

    Body body;

    template <int Count, class At>
    CROSSTUNE_INLINE int run(span row, const At& at) const {
        const index end = row.end;
        if constexpr (Independent) { // NOLINT(bugprone-branch-clone): one has a directive
            CROSSTUNE_INDEPENDENT
            for (index i = row.begin; i < end; ++i) {
                at(body, 0, i);
            }
        } else {
            for (index i = row.begin; i < end; ++i) {
                at(body, 0, i);
            }
        }
        return 0;
    }
};

/// A row is summed in the body's own type, so that `float` terms fill whole vectors. Integers could
/// overflow in it, so they take the result's if that is wider.
template <class Result, class Term>
CROSSTUNE_INLINE auto as_term(Term value) {
    using term = decltype(+value);
    if constexpr (sizeof(term) < sizeof(Result) && term{1} / term{2} == term{0}) {
        return static_cast<Result>(value);
    } else {
        return +value;
    }
}

template <class Body, class Result>
struct sum_row {
    static constexpr bool interleaves = true;
    static constexpr bool streams = false;

    Body body;

    template <int Count, class At>
    CROSSTUNE_INLINE auto column(const At& at, index i) const {
        if constexpr (Count == 1) {
            return as_term<Result>(at(body, 0, i));
        } else {
            const auto before = column<Count - 1>(at, i);
            return before + at(body, Count - 1, i);
        }
    }

    template <int Count, class At>
    CROSSTUNE_INLINE Result run(span row, const At& at) const {
        decltype(column<1>(at, 0)) total{};
        const index end = row.end;
#pragma omp simd reduction(+ : total)
        for (index i = row.begin; i < end; ++i) {
            total += column<Count>(at, i);
        }
        return static_cast<Result>(total);
    }

    template <int Count, class At>
    CROSSTUNE_INLINE span fast_part(span row, const At& /*at*/) const {
        return row;
    }
    template <int Count, class At>
    CROSSTUNE_INLINE Result run_fast(span row, const At& at) const {
        return run<Count>(row, at);
    }
};

/// It keeps several totals, so that numbers vectorise and each step need not wait for the last.
template <class Body, class Reduction>
struct reduce_row {
    using value = typename Reduction::value;
    static constexpr bool interleaves = false;
    static constexpr bool streams = false;
    static constexpr index lanes = __is_class(value) ? 1 : 4 * vector_bytes / sizeof(value);

    Body body;
    Reduction by;

    template <int Count, class At>
    CROSSTUNE_INLINE value run(span row, const At& at) const {
        value total = by.identity;
        index i = row.begin;
        if constexpr (lanes > 1) {
            value totals[lanes];
            for (value& one : totals) {
                one = by.identity;
            }
            for (; i + lanes <= row.end; i += lanes) {
#pragma omp simd
                for (index lane = 0; lane < lanes; ++lane) {
                    totals[lane] = by.combine(totals[lane], at(body, 0, i + lane));
                }
            }
            for (index lane = 0; lane < lanes && i > row.begin; ++lane) {
                total = by.combine(total, totals[lane]);
            }
        }
        for (; i < row.end; ++i) {
            total = by.combine(total, at(body, 0, i));
        }
        return total;
    }
};

/// Unless `Result` is void, the body returns a `value_and_term`, and a row gives its terms' sum.
template <class View, class Body, bool Streaming, class Result = void>
struct assign_row {
    using element = typename View::element;
    static constexpr bool interleaves = true;
    static constexpr bool sums = !__is_same(Result, void);
    static constexpr index per_line = line_bytes / static_cast<index>(sizeof(element));
    static constexpr bool streams =
        Streaming && View::unit_dimension == View::rank - 1 && line_bytes % sizeof(element) == 0;

    View out;
    Body body;
    index prefetch_bytes;

    template <int Count, class At>
    CROSSTUNE_INLINE auto run(span row, const At& at) const {
        const index end = row.end;
        const auto to_view = [&](int r, index i, element value) { at(out, r, i) = value; };
        if constexpr (sums) {
            decltype(column<1>(at, 0, to_view)) total{};
#pragma omp simd reduction(+ : total)
            for (index i = row.begin; i < end; ++i) {
                total += column<Count>(at, i, to_view);
            }
            return static_cast<Result>(total);
        } else {
            CROSSTUNE_INDEPENDENT
            for (index i = row.begin; i < end; ++i) {
                column<Count>(at, i, to_view);
            }
            return 0;
        }
    }

    /// To stream: the part of the rows that fills cache lines; none if their lines start at
    /// different points.
    template <int Count, class At>
    CROSSTUNE_INLINE span fast_part(span row, [[maybe_unused]] const At& at) const {
        if constexpr (streams) {
            const auto into_line = [&](int r) {
                return static_cast<index>(
                    reinterpret_cast<__UINTPTR_TYPE__>(&at(out, r, row.begin)) % line_bytes);
            };
            const index skipped = (line_bytes - into_line(0)) % line_bytes;
            const index first = row.begin + skipped / static_cast<index>(sizeof(element));
            if (first >= row.end || skipped % sizeof(element) != 0 ||
                (Count > 1 && into_line(1) != into_line(0))) {
                return {row.begin, row.begin};
            }
            const index end = first + (row.end - first) / per_line * per_line;
            if constexpr (View::rank > 1) {
                // A store that misses holds up all the streaming ones behind it.
                for (int r = Count; r < 2 * Count && (first != row.begin || end != row.end); ++r) {
                    __builtin_prefetch(&at(out, r, row.begin), 1);
                    __builtin_prefetch(&at(out, r, row.end - 1), 1);
                    fetch_ahead(at, r - Count, row.begin);
                    fetch_ahead(at, r - Count, row.end - 1);
                }
            }
            return {first, end};
        } else {
            return row;
        }
    }

    template <int Count, class At>
    CROSSTUNE_INLINE auto run_fast(span row, const At& at) const {
        if constexpr (streams) {
            return stream<Count>(row, at);
        } else {
            return run<Count>(row, at);
        }
    }

private:
    template <class At>
    CROSSTUNE_INLINE void fetch_ahead([[maybe_unused]] const At& at, [[maybe_unused]] int r,
                                      [[maybe_unused]] index i) const {
        if constexpr (requires { body.crosstune_leading; }) {
            const auto fetch = [&](const auto& leading) {
                prefetch(reinterpret_cast<const char*>(&leading)[prefetch_bytes]);
            };
            at([&](auto... position) { body.crosstune_leading(fetch, position...); }, r, i);
        }
    }

    /// Every row is computed before any is stored. Returns the sum of the terms, if there are any.
    template <int Count, int Row = 0, class At, class Store>
    CROSSTUNE_INLINE auto column(const At& at, index i, const Store& store) const {
        const auto result = at(body, Row, i);
        if constexpr (sums) {
            auto total = as_term<Result>(result.term);
            if constexpr (Row + 1 < Count) {
                total += column<Count, Row + 1>(at, i, store);
            }
            store(Row, i, result.value);
            return total;
        } else {
            if constexpr (Row + 1 < Count) {
                column<Count, Row + 1>(at, i, store);
            }
            store(Row, i, result);
            return 0;
        }
    }

    /// Several rows go a register at a time: GCC leaves a longer loop rolled, and then runs out of
    /// registers for its pointers.
    template <int Count, index First = 0, class At, class Term>
    CROSSTUNE_INLINE void fill_lines(element (*lines)[per_line], [[maybe_unused]] Term* totals,
                                     const At& at, index first) const {
        constexpr index per_register = vector_bytes * per_line / line_bytes;
        constexpr index end = Count == 1 || per_register == 0 ? per_line : First + per_register;
        const auto to_lines = [=](int r, index i, element value) { lines[r][i - first] = value; };
#pragma omp simd
        for (index lane = First; lane < end; ++lane) {
            if constexpr (sums) {
                totals[lane] += column<Count>(at, first + lane, to_lines);
            } else {
                column<Count>(at, first + lane, to_lines);
            }
        }
        if constexpr (end < per_line) {
            fill_lines<Count, end>(lines, totals, at, first);
        }
    }

    /// Given `at` by reference, GCC computes the rows' addresses anew for each line.
    template <int Count, class At>
    CROSSTUNE_INLINE auto stream(span row, const At at) const {
        const auto nowhere = [](int /*r*/, index /*i*/, element /*value*/) {};
        decltype(column<1>(at, 0, nowhere)) totals[per_line]{};
        for (index i = row.begin; i < row.end; i += per_line) {
            alignas(line_bytes) element lines[Count][per_line];
            fill_lines<Count>(lines, totals, at, i);
            CROSSTUNE_UNROLL
            for (int r = 0; r < Count; ++r) {
                fetch_ahead(at, r, i);
                stream_line(&at(out, r, i), lines[r]);
            }
        }
        if constexpr (sums) {
            Result total{};
            for (const auto one : totals) {
                total += static_cast<Result>(one);
            }
            return total;
        } else {
            return 0;
        }
    }
};

} // namespace crosstune::detail
