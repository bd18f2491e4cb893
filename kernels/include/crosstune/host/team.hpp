// A team on the host is one thread, and its scratch is a block that stays in that core's cache.
#pragma once

#include <crosstune/atomic.hpp>
#include <crosstune/host/tile_work.hpp>
#include <crosstune/teams/shape.hpp>

namespace crosstune::detail {

template <class Shape, bool Streaming>
struct host_team {
    typename Shape::scratch& scratch;
    typename Shape::own* own;

    CROSSTUNE_INLINE void barrier() const {}

    template <class Step>
    CROSSTUNE_INLINE void each(const Step& step) const {
        for (index member = 0; member < Shape::members; ++member) {
            run_step(step, member, own[member]);
        }
    }

    /// Its points may `add` to the same element.
    template <class Nest, class Body>
    CROSSTUNE_INLINE void for_each(const Nest& loops, const Body& body) const {
        tile_work<Nest, visit_row<Body, false>, no_total, 1>{loops, {body}}.run_here();
    }

    template <class View, class Nest, class Body>
    CROSSTUNE_INLINE void assign(const View& out, const Nest& loops, const Body& body) const {
        tile_work<Nest, assign_row<View, Body, Streaming>, no_total, 1>{loops, {out, body, 0}}
            .run_here();
    }

    template <class T>
    CROSSTUNE_INLINE void add(T& element, typename same<T>::type term) const {
        element += term;
    }
};

template <class Shape, class Body, bool Streaming>
struct team_row {
    // An OpenMP thread's stack has 2 MiB or more.
    static_assert(sizeof(typename Shape::scratch) + Shape::members * sizeof(typename Shape::own) <=
                      3 << 19,
                  "on the host, a team's memory has at most 1.5 MiB");
    static constexpr bool interleaves = false;
    static constexpr bool streams = false;

    Body body;

    template <int Count, class At>
    CROSSTUNE_INLINE int run(span row, const At& at) const {
        alignas(line_bytes) typename Shape::scratch scratch;
        alignas(line_bytes) typename Shape::own own[Shape::members];
        const host_team<Shape, Streaming> team{scratch, own};
        for (index i = row.begin; i < row.end; ++i) {
            at([&](auto... position) __attribute__((flatten)) { body(team, position...); }, 0, i);
        }
        if (Streaming) {
            finish_streaming();
        }
        return 0;
    }
};

} // namespace crosstune::detail
