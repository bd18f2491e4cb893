#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

/// The indices from `begin` up to, but not including, `end`.
struct span {
    index begin;
    index end;

    CROSSTUNE_INLINE index size() const { return end > begin ? end - begin : 0; }
};

namespace detail {

struct whole_row {};

template <class Bounds>
inline constexpr bool narrows = true;
template <>
inline constexpr bool narrows<whole_row> = false;

CROSSTUNE_INLINE span to_span(span indices) { return indices; }
CROSSTUNE_INLINE span to_span(index count) { return {0, count}; }

template <class Outer>
CROSSTUNE_INLINE span narrow_row(whole_row /*bounds*/, span row, Outer /*with_outer*/) {
    return row;
}

template <class Bounds, class Outer>
CROSSTUNE_INLINE span narrow_row(const Bounds& bounds, span row, Outer with_outer) {
    const span wanted = with_outer(bounds);
    return {wanted.begin > row.begin ? wanted.begin : row.begin,
            wanted.end < row.end ? wanted.end : row.end};
}

/// Calls a function with the first `Count` indices.
template <int Count, class Function, class... Done>
CROSSTUNE_INLINE auto call_at(const Function& function, const index* at, Done... done) {
    if constexpr (sizeof...(Done) == Count) {
        return function(done...);
    } else {
        return call_at<Count>(function, at, done..., at[sizeof...(Done)]);
    }
}

} // namespace detail

/// A nest of loops, outermost first. Build one with `range`.
template <int Rank, class RowBounds = detail::whole_row>
struct nest {
    static_assert(Rank >= 1 && Rank <= max_rank, "a range has 1 to 4 dimensions");
    static constexpr int rank = Rank;
    static constexpr bool has_row_bounds = detail::narrows<RowBounds>;

    span loop[Rank];
    RowBounds row_bounds;

    /// Narrows the innermost loop of each row to the span that `bounds(outer indices...)` returns.
    template <class Bounds>
    CROSSTUNE_INLINE nest<Rank, Bounds> with_row_bounds(Bounds bounds) const {
        static_assert(Rank > 1, "row bounds need an outer loop");
        nest<Rank, Bounds> narrowed{{}, bounds};
        for (int d = 0; d < Rank; ++d) {
            narrowed.loop[d] = loop[d];
        }
        return narrowed;
    }

    /// The part of `row` that belongs to the nest, at the given outer indices.
    template <class... Outer>
    CROSSTUNE_INLINE span row_at(span row, Outer... outer) const {
        return detail::narrow_row(row_bounds, row,
                                  [=](const auto& bounds) { return bounds(outer...); });
    }
};

/// One argument for each loop: a count, or a `span`.
template <class... Loop>
CROSSTUNE_INLINE nest<sizeof...(Loop)> range(Loop... loops) {
    return {{detail::to_span(loops)...}, {}};
}

} // namespace crosstune
