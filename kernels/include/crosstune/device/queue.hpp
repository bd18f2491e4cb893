// Drives a kernel with a compiler that builds no host code (NVRTC, hipRTC).
//
// The kernel's entry runs once, on one device thread, with a `planning_queue`, which runs nothing:
// it writes each launch into a `plan` and causes a `run_launch` to be compiled for it. The host
// reads the plan back and replays it as often as it likes. docs/portable-kernels.md has the
// protocol.
#pragma once

#include <crosstune/addressing.hpp>
#include <crosstune/device/block_sum.hpp>
#include <crosstune/device/grid_walk.hpp>
#include <crosstune/device/plan.hpp>

#ifndef CROSSTUNE_LAUNCH_BOUNDS
#define CROSSTUNE_LAUNCH_BOUNDS
#endif

namespace crosstune {

namespace detail {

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

template <class Walk, class T, class Body>
struct sum_work {
    Walk walk;
    T* result;
    Body body;

    struct running_sum {
        const Body& body;
        T total;

        template <class... Position>
        CROSSTUNE_INLINE auto compute(Position... position) const {
            return body(position...);
        }
        template <int Count, class Term>
        CROSSTUNE_INLINE void finish(const Term* terms, const index* /*at*/) {
#pragma unroll
            for (int lane = 0; lane < Count; ++lane) {
                total += terms[lane];
            }
        }
    };

    CROSSTUNE_INLINE void operator()() const {
        running_sum sum{body, T{}};
        walk.run(sum);
        add_block_total(result, sum.total);
    }
};

/// With `site` set, it reports which launch it serves and does no work.
template <class Work>
__global__ void CROSSTUNE_LAUNCH_BOUNDS run_launch(Work work, const void** site) {
    if (site != nullptr) {
        *site = &site_marker<Work>;
    } else {
        work();
    }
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
        using term = decltype(detail::call_at<Nest::rank>(body, nullptr));
        using walk = detail::grid_walk<Mapping, Nest, detail::lanes_for<Mapping, term>>;
        T* target = &result;
        for_each(range(1), [=](index) { *target = T{}; });
        record<walk, detail::sum_work<walk, T, Body>>(loops, target, body);
    }

private:
    /// Cuts the mapped loops, from `D` outwards, into parts that are short enough.
    template <class Walk, class Work, int D = Walk::mapped - 1, class Nest, class... Rest>
    CROSSTUNE_INLINE void record(Nest loops, const Rest&... rest) const {
        if constexpr (D < 0) {
            append(Work{Walk(loops), rest...});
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
    CROSSTUNE_INLINE void append(const Work& work) const {
        static_assert(sizeof(Work) <= max_work_bytes, "the loop's body captures too much");
        static_cast<void>(sizeof(detail::emitted<Work>));
        if (plan_->count++ >= plan_->capacity) {
            return;
        }
        planned_launch& launch = plan_->launches[plan_->count - 1];
        launch.site = &detail::site_marker<Work>;
        launch.axes = work.walk.axes;
        for (int axis = 0; axis < 3; ++axis) {
            launch.threads[axis] = work.walk.threads_along(axis);
        }
        const auto* bytes = reinterpret_cast<const unsigned char*>(&work);
#pragma unroll 1
        for (unsigned i = 0; i < sizeof(Work); ++i) {
            launch.work[i] = bytes[i];
        }
    }

    plan* plan_;
};

} // namespace crosstune
