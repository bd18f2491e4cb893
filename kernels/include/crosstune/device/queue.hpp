// Drives a kernel with a compiler that builds no host code (NVRTC, hipRTC).
//
// The kernel's entry runs once, on one device thread, with a `planning_queue`, which runs nothing:
// it writes each launch into a `plan` and causes a `run_launch` to be compiled for it. The host
// reads the plan back and replays it as often as it likes. docs/portable-kernels.md has the
// protocol.
#pragma once

#include <crosstune/addressing.hpp>
#include <crosstune/device/block_total.hpp>
#include <crosstune/device/grid_walk.hpp>
#include <crosstune/device/plan.hpp>
#include <crosstune/device/team.hpp>
#include <crosstune/launch.hpp>

// A build may give the two numbers of the launch bounds.
#ifdef CROSSTUNE_LEAST_RESIDENT
#define CROSSTUNE_LAUNCH_BOUNDS __launch_bounds__(CROSSTUNE_MOST_THREADS, CROSSTUNE_LEAST_RESIDENT)
#else
#define CROSSTUNE_LAUNCH_BOUNDS
#endif

#ifndef CROSSTUNE_MOST_THREADS
#define CROSSTUNE_MOST_THREADS 1024
#endif

namespace crosstune {

namespace detail {

/// The threads of a block that is a team, or else 0.
template <class Work>
inline constexpr int members_of = 0;
template <class Nest, class Shape, class Body>
inline constexpr int members_of<team_work<Nest, Shape, Body>> = Shape::members;

/// Its address names one instantiation of `run_launch`. Lambdas have no name that would.
template <class Work>
__device__ char site_marker;

template <class Mapping, class T>
inline constexpr int lanes_for = Mapping::wide_loads ? wide_lanes<T> : 1;

template <class Walk, class Body>
struct visit_work {
    Walk walk;
    Body body;

    CROSSTUNE_INLINE void operator()() const { walk.run(*this); }

    template <class... Position>
    CROSSTUNE_INLINE int compute(Position... position) const {
        body(position...);
        return 0;
    }
    template <int Count>
    CROSSTUNE_INLINE void finish(const int* /*nothing*/, const index* /*at*/) const {}
};

template <class Walk, class View, class Body>
struct assign_work {
    using element = typename View::element;

    Walk walk;
    View out;
    Body body;

    CROSSTUNE_INLINE void operator()() const { walk.run(*this); }

    template <class... Position>
    CROSSTUNE_INLINE element compute(Position... position) const {
        return body(position...);
    }
    template <int Count>
    CROSSTUNE_INLINE void finish(const element* values, const index* at) const {
        const auto place = [&](int lane) {
            return call_at<Walk::rank - 1>(
                [&](auto... outer) { return &out(outer..., at[Walk::rank - 1] + lane); }, at);
        };
#ifdef CROSSTUNE_WIDE_LOADS
        if constexpr (Count > 1) {
            if (place(Count - 1) == place(0) + (Count - 1) &&
                reinterpret_cast<unsigned long>(place(0)) % wide_load_bytes == 0) {
                store_wide(place(0), values);
                return;
            }
        }
#endif
#pragma unroll
        for (int lane = 0; lane < Count; ++lane) {
            *place(lane) = values[lane];
        }
    }
};

/// The first thread of each block calls `finish` with the block's total.
template <class Walk, class Reduction, class Body, class Finish>
struct reduce_work {
    using value = typename Reduction::value;

    Walk walk;
    Reduction by;
    Body body;
    Finish finish_block;

    struct running_total {
        const reduce_work& work;
        value total;

        template <class... Position>
        CROSSTUNE_INLINE auto compute(Position... position) const {
            return work.body(position...);
        }
        template <int Count, class Term>
        CROSSTUNE_INLINE void finish(const Term* terms, const index* /*at*/) {
#pragma unroll
            for (int lane = 0; lane < Count; ++lane) {
                total = work.by.combine(total, terms[lane]);
            }
        }
    };

    CROSSTUNE_INLINE void operator()() const {
        running_total running{*this, by.identity};
        walk.run(running);
        with_block_total(running.total, by, finish_block);
    }
};

/// Launches run one after another, so all with values of one type can use the same.
template <class T>
__device__ raw_values<T, most_partials> partials_of;

/// With `site` set, it reports which launch it serves and does no work.
template <class Work>
CROSSTUNE_INLINE void run_or_identify(const Work& work, const void** site) {
    if (site != nullptr) {
        *site = &site_marker<Work>;
    } else {
        work();
    }
}

template <class Work>
concept work_of_teams = (members_of<Work> != 0);
template <class Work>
concept work_of_threads = !work_of_teams<Work>;

template <work_of_threads Work>
__global__ void CROSSTUNE_LAUNCH_BOUNDS run_launch(Work work, const void** site) {
    run_or_identify(work, site);
}

/// Its bounds keep the compiler from taking more registers than so many threads can have.
/// Clang checks them even for work that this overload does not take.
template <work_of_teams Work, int Members = work_of_teams<Work> ? members_of<Work> : 1>
__global__ void __launch_bounds__(Members, 1) run_launch(Work work, const void** site) {
    run_or_identify(work, site);
}

/// Naming a global function makes the compiler emit it. Clang lets no device function name one.
template <class Work>
struct emitted {
    static constexpr bool named = (static_cast<void>(&run_launch<Work>), true);
    static_assert(named);
};

} // namespace detail

/// Has the operations of `host_queue`, and records them.
template <class Mapping = grid_mapping<>>
class planning_queue {
public:
    CROSSTUNE_INLINE explicit planning_queue(plan* target) : plan_(target) {}

    CROSSTUNE_INLINE planning_queue with(const launch_changes& changes) const {
        planning_queue other = *this;
        other.teams_ = changes.teams < 0 ? teams_ : changes.teams;
        other.threads_ = changes.threads <= 0 ? threads_ : changes.threads;
        other.block_y_ = changes.block_y < 0 ? block_y_ : changes.block_y;
        return other;
    }

    template <class Nest, class Body>
    CROSSTUNE_INLINE void for_each(const Nest& loops, Body body) const {
        using walk = detail::grid_walk<Mapping, Nest, 1>;
        record<walk, detail::visit_work<walk, Body>>(loops, body);
    }

    template <class View, class Nest, class Body>
    CROSSTUNE_INLINE void assign(View out, const Nest& loops, Body body) const {
        using walk =
            detail::grid_walk<Mapping, Nest, detail::lanes_for<Mapping, typename View::element>>;
        record<walk, detail::assign_work<walk, View, Body>>(loops, out, body);
    }

    template <class T, class Nest, class Body>
    CROSSTUNE_INLINE void sum(T& result, const Nest& loops, Body body) const {
        static_assert(sizeof(T) >= 4, "on a device, a sum's result needs 32 or 64 bits");
        T* target = &result;
        for_each(range(1), [=](index) { *target = T{}; });
        record_reduction(loops, by_sum<T>(), body, [=](T total) { atomic_add(*target, total); });
    }

    template <class View, class T, class Nest, class Body>
    CROSSTUNE_INLINE void assign_and_sum(View out, T& result, const Nest& loops, Body body) const {
        sum(result, loops, detail::storing(out, body));
    }

    template <class Nest, class Reduction, class Body, class Store>
    CROSSTUNE_INLINE void reduce(const Nest& loops, Reduction by, Body body, Store store) const {
        using T = typename Reduction::value;
        T* partials = &detail::partials_of<T>[0];
        const auto every_partial = range(detail::most_partials);
        for_each(every_partial, [=](index i) { partials[i] = by.identity; });
        limited_to(detail::most_partials).record_reduction(loops, by, body, [=](T total) {
            T& own = partials[(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x];
            own = by.combine(own, total);
        });
        // In one part, whatever the mapping's longest loop.
        using walk = detail::grid_walk<grid_mapping<>, nest<1>, 1>;
        const auto partial = [=](index i) { return partials[i]; };
        limited_to(1).append_walk(detail::reduce_work<walk, Reduction, decltype(partial), Store>{
            walk(every_partial), by, partial, store});
    }

    template <class View, class Reduction, class Body>
    CROSSTUNE_INLINE void scan(View out, const nest<1>& loop, Reduction by, Body body) const {
        detail::scan_by_teams(*this, out, loop.loop[0], by, body,
                              &detail::partials_of<typename Reduction::value>[0]);
    }

    template <class Nest, class Shape, class Body>
    CROSSTUNE_INLINE void for_each_team(Nest loops, Shape /*shape*/, Body body) const {
        const span outermost = loops.loop[0];
        const index teams = detail::points_of(loops);
        const index across = teams == 0 ? 1 : teams / outermost.size();
        const index length = across < Mapping::longest_loop ? Mapping::longest_loop / across : 1;
        for (index begin = outermost.begin; teams > 0 && begin < outermost.end; begin += length) {
            loops.loop[0] = {begin,
                             outermost.end - begin < length ? outermost.end : begin + length};
            const unsigned blocks[3]{static_cast<unsigned>(detail::points_of(loops)), 1, 1};
            append(detail::team_work<Nest, Shape, Body>{loops, body}, 0, blocks);
        }
    }

private:
    CROSSTUNE_INLINE planning_queue limited_to(index blocks) const {
        planning_queue other = *this;
        other.most_blocks_ = blocks;
        return other;
    }

    template <class Nest, class Reduction, class Body, class Finish>
    CROSSTUNE_INLINE void record_reduction(const Nest& loops, Reduction by, Body body,
                                           Finish finish) const {
        using term = decltype(detail::call_at<Nest::rank>(body, nullptr));
        using walk = detail::grid_walk<Mapping, Nest, detail::lanes_for<Mapping, term>>;
        record<walk, detail::reduce_work<walk, Reduction, Body, Finish>>(loops, by, body, finish);
    }
    /// Cuts the mapped loops, from `D` outwards, into parts that are short enough.
    template <class Walk, class Work, int D = Walk::mapped - 1, class Nest, class... Rest>
    CROSSTUNE_INLINE void record(Nest loops, const Rest&... rest) const {
        if constexpr (D < 0) {
            append_walk(Work{Walk(loops), rest...});
        } else {
            const span whole = loops.loop[D];
            index length = Mapping::longest_loop;
            if constexpr (D == 0 && Walk::mapped == 4) {
                length /= loops.loop[1].size(); // The two share z.
            }
            for (index begin = whole.begin; begin < whole.end; begin += length) {
                loops.loop[D] = {begin, whole.end - begin < length ? whole.end : begin + length};
                record<Walk, Work, D - 1>(loops, rest...);
            }
        }
    }

    template <class Work>
    CROSSTUNE_INLINE void append_walk(const Work& work) const {
        const unsigned threads[3]{work.walk.threads_along(0), work.walk.threads_along(1),
                                  work.walk.threads_along(2)};
        append(work, work.walk.axes, threads);
    }

    template <class Work>
    CROSSTUNE_INLINE void append(const Work& work, int axes, const unsigned* threads) const {
        static_assert(sizeof(Work) <= max_work_bytes, "the loop's body captures too much");
        static_cast<void>(sizeof(detail::emitted<Work>));
        if (plan_->count++ >= plan_->capacity) {
            return;
        }
        planned_launch& launch = plan_->launches[plan_->count - 1];
        launch.site = &detail::site_marker<Work>;
        launch.axes = axes;
        for (int axis = 0; axis < 3; ++axis) {
            launch.threads[axis] = threads[axis];
        }
        launch.block_threads = detail::members_of<Work> > 0        ? detail::members_of<Work>
                               : threads_ < CROSSTUNE_MOST_THREADS ? threads_
                                                                   : CROSSTUNE_MOST_THREADS;
        launch.block_y = block_y_;
        launch.teams = teams_;
        launch.most_blocks = most_blocks_;
        const auto* bytes = reinterpret_cast<const unsigned char*>(&work);
#pragma unroll 1
        for (unsigned i = 0; i < sizeof(Work); ++i) {
            launch.work[i] = bytes[i];
        }
    }

    plan* plan_;
    index teams_ = -1;
    int threads_ = -1;
    int block_y_ = -1;
    index most_blocks_ = 0;
};

} // namespace crosstune
