// The vectorised innermost loops of the host back end.
#pragma once

#include <crosstune/host/streaming.hpp>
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
    Body body;

    template <class... Outer>
    CROSSTUNE_INLINE int operator()(span row, Outer... outer) const {
        const index end = row.end;
        CROSSTUNE_INDEPENDENT
        for (index i = row.begin; i < end; ++i) {
            body(outer..., i);
        }
        return 0;
    }
};

/// A row is summed in the body's own type, so that `float` terms fill whole vectors.
template <class Body>
struct sum_row {
    Body body;

    template <class... Outer>
    CROSSTUNE_INLINE auto operator()(span row, Outer... outer) const {
        decltype(+body(outer..., row.begin)) total{};
        const index end = row.end;
#pragma omp simd reduction(+ : total)
        for (index i = row.begin; i < end; ++i) {
            total += body(outer..., i);
        }
        return total;
    }
};

template <class View, class Body, bool Streaming>
struct assign_row {
    using element = typename View::element;
    static constexpr index per_line = line_bytes / static_cast<index>(sizeof(element));
    static constexpr bool streams =
        Streaming && View::unit_dimension == View::rank - 1 && line_bytes % sizeof(element) == 0;

    View out;
    Body body;

    template <class... Outer>
    CROSSTUNE_INLINE int operator()(span row, Outer... outer) const {
        index i = row.begin;
        const index end = row.end;
        if constexpr (streams) {
            for (; i < end && !starts_line(&out(outer..., i)); ++i) {
                out(outer..., i) = body(outer..., i);
            }
            for (; i + per_line <= end; i += per_line) {
                alignas(line_bytes) element line[per_line];
#pragma omp simd
                for (index lane = 0; lane < per_line; ++lane) {
                    line[lane] = body(outer..., i + lane);
                }
                stream_line(&out(outer..., i), line);
            }
        }
        CROSSTUNE_INDEPENDENT
        for (index rest = i; rest < end; ++rest) {
            out(outer..., rest) = body(outer..., rest);
        }
        return 0;
    }

    CROSSTUNE_INLINE static bool starts_line(const element* address) {
        return reinterpret_cast<__UINTPTR_TYPE__>(address) % line_bytes == 0;
    }
};

} // namespace crosstune::detail
