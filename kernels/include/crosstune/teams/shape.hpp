// What the teams of all back ends share.
#pragma once

#include <crosstune/atomic.hpp>
#include <crosstune/range.hpp>

namespace crosstune {

struct no_memory {};

/// The shape of the teams of a `for_each_team`. They have `Members` members, who share a `Scratch`
/// and each keep an `Own`. Neither is initialised.
template <int Members, class Scratch = no_memory, class Own = no_memory>
struct team_of {
    static_assert(Members >= 1, "a team has at least one member");
    static_assert(__is_trivially_constructible(Scratch) && __is_trivially_constructible(Own),
                  "a team's memory can have no constructor or initial values");

    static constexpr int members = Members;
    using scratch = Scratch;
    using own = Own;
};

namespace detail {

/// A step may leave out its second parameter.
template <class Step, class Own>
CROSSTUNE_INLINE void run_step(const Step& step, index member, Own& own) {
    if constexpr (requires { step(member, own); }) {
        step(member, own);
    } else {
        step(member);
    }
}

template <class Nest>
CROSSTUNE_INLINE index points_of(const Nest& loops) {
    index points = 1;
    for (int d = 0; d < Nest::rank; ++d) {
        points *= loops.loop[d].size();
    }
    return points;
}

/// Calls the body at the point numbered `number + more`, counted with the innermost loop fastest,
/// unless the row's bounds leave it out. The two are divided apart, so that a loop over one of them
/// need not divide the other again.
template <class Nest, class Number, class Body>
CROSSTUNE_INLINE void at_numbered(const Nest& loops, Number number, const Body& body,
                                  Number more = 0) {
    constexpr int last = Nest::rank - 1;
    index at[Nest::rank];
    for (int d = last; d > 0; --d) {
        const auto size = static_cast<Number>(loops.loop[d].size());
        const Number rest = number % size + more % size;
        const bool carries = rest >= size;
        at[d] = loops.loop[d].begin + static_cast<index>(carries ? rest - size : rest);
        number = number / size + Number{carries};
        more /= size;
    }
    at[0] = loops.loop[0].begin + static_cast<index>(number + more);
    if constexpr (Nest::has_row_bounds) {
        const span row = call_at<last>(
            [&](auto... outer) { return loops.row_at(loops.loop[last], outer...); }, at);
        if (at[last] < row.begin || at[last] >= row.end) {
            return;
        }
    }
    call_at<Nest::rank>(body, at);
}

/// The steps that follow from `for_each`, where a team's members run at the same time.
template <class Team>
struct parallel_steps { // NOLINT(bugprone-crtp-*): teams are aggregates, and construct their base
    template <class View, class Nest, class Body>
    CROSSTUNE_INLINE void assign(const View& out, const Nest& loops, const Body& body) const {
        static_cast<const Team&>(*this).for_each(
            loops, [&](auto... position) { out(position...) = body(position...); });
    }

    template <class T>
    CROSSTUNE_INLINE void add(T& element, typename same<T>::type term) const {
        atomic_add(element, term);
    }
};

} // namespace detail
} // namespace crosstune
