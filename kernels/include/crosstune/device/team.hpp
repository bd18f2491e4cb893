// A team on a GPU is a block, and its scratch is shared memory.
#pragma once

#include <crosstune/teams/shape.hpp>

namespace crosstune::detail {

template <class Shape>
struct gpu_team : parallel_steps<gpu_team<Shape>> {
    typename Shape::scratch& scratch;
    typename Shape::own& own;

    CROSSTUNE_INLINE void barrier() const { __syncthreads(); }

    template <class Step>
    CROSSTUNE_INLINE void each(const Step& step) const {
        run_step(step, member(), own);
        barrier();
    }

    template <class Nest, class Body>
    CROSSTUNE_INLINE void for_each(const Nest& loops, const Body& body) const {
        const auto points = static_cast<unsigned>(points_of(loops));
        // Counted from 0, the loop unrolls where the range is a constant.
        for (unsigned first = 0; first < points; first += Shape::members) {
            if (first + Shape::members <= points || first + member() < points) {
                at_numbered(loops, first, body, member());
            }
        }
        barrier();
    }

private:
    /// The remainder changes nothing, but tells the compiler the bound.
    CROSSTUNE_INLINE static unsigned member() { return threadIdx.x % Shape::members; }
};

template <class Nest, class Shape, class Body>
struct team_work {
    static_assert(Shape::members <= 1024, "on a GPU, a team has at most 1024 members");

    Nest loops;
    Body body;

    CROSSTUNE_INLINE void operator()() const {
        __shared__ typename Shape::scratch scratch;
        const auto teams = static_cast<unsigned>(points_of(loops));
        for (unsigned number = blockIdx.x; number < teams; number += gridDim.x) {
            typename Shape::own own;
            const gpu_team<Shape> team{{}, scratch, own};
            at_numbered(loops, number, [&](auto... position) { body(team, position...); });
            team.barrier();
        }
    }
};

} // namespace crosstune::detail
