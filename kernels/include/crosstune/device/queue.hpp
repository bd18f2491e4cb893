// Drives a kernel with a compiler that builds no host code (NVRTC, hipRTC).
//
// The kernel's entry runs once, on one device thread, with a `planning_queue`, which runs nothing:
// it writes each launch into a `plan` and causes a `run_launch` to be compiled for it. The host
// reads the plan back and replays it as often as it likes. docs/portable.md has the protocol.
#pragma once

#include <crosstune/device/plan.hpp>
#include <crosstune/range.hpp>

namespace crosstune {

namespace detail {

/// Its address names one instantiation of `run_launch`. Lambdas have no name that would.
template <class Work>
__device__ char site_marker;

/// Calls `body` at the point with the given row-major number, unless row bounds exclude it.
template <class Nest, class Body, class... Outer>
CROSSTUNE_INLINE void visit_point(const Nest& loops, const Body& body, index number, index points,
                                  Outer... outer) {
    const span loop = loops.loop[sizeof...(Outer)];
    if constexpr (sizeof...(Outer) + 1 == Nest::rank) {
        const span row = loops.row_at(loop, outer...);
        const index i = loop.begin + number;
        if (i >= row.begin && i < row.end) {
            body(outer..., i);
        }
    } else {
        const index inner = points / loop.size();
        visit_point(loops, body, number % inner, inner, outer..., loop.begin + number / inner);
    }
}

template <class Nest>
CROSSTUNE_INLINE index point_count(const Nest& loops) {
    index points = 1;
    for (const span& loop : loops.loop) {
        points *= loop.size();
    }
    return points;
}

template <class Nest, class Body>
CROSSTUNE_INLINE void stride_grid(const Nest& loops, const Body& body) {
    const index points = point_count(loops);
    const index stride = static_cast<index>(gridDim.x) * blockDim.x;
    for (index number = static_cast<index>(blockIdx.x) * blockDim.x + threadIdx.x; number < points;
         number += stride) {
        visit_point(loops, body, number, points);
    }
}

template <class Nest, class Body>
struct visit_work {
    Nest loops;
    Body body;

    CROSSTUNE_INLINE void operator()() const { stride_grid(loops, body); }
};

template <class T>
CROSSTUNE_INLINE void add_atomically(T* total, T term) {
    // The only 64-bit integer that `atomicAdd` takes; in two's complement it serves for all.
    using word = unsigned long long;
    if constexpr (sizeof(T) == sizeof(word) && requires { term % 2; }) {
        atomicAdd(reinterpret_cast<word*>(total), static_cast<word>(term));
    } else {
        atomicAdd(total, term);
    }
}

template <class T, class Nest, class Body>
struct sum_work {
    Nest loops;
    Body body;
    T* result;

    CROSSTUNE_INLINE void operator()() const {
        T total{};
        stride_grid(loops, [&](auto... position) { total += body(position...); });
        add_atomically(result, total);
    }
};

/// With `site` set, it reports which launch it serves and does no work.
template <class Work>
__global__ void run_launch(Work work, const void** site) {
    if (site != nullptr) {
        *site = &site_marker<Work>;
    } else {
        work();
    }
}

} // namespace detail

/// Has the operations of `host_queue`, and records them.
class planning_queue {
public:
    CROSSTUNE_INLINE explicit planning_queue(plan* target) : plan_(target) {}

    template <class Nest, class Body>
    CROSSTUNE_INLINE void for_each(const Nest& loops, Body body) const {
        record(detail::visit_work<Nest, Body>{loops, body});
    }

    template <class View, class Nest, class Body>
    CROSSTUNE_INLINE void assign(View out, const Nest& loops, Body body) const {
        for_each(loops, [=](auto... position) { out(position...) = body(position...); });
    }

    template <class T, class Nest, class Body>
    CROSSTUNE_INLINE void sum(T& result, const Nest& loops, Body body) const {
        T* target = &result;
        for_each(range(1), [=](index) { *target = T{}; });
        record(detail::sum_work<T, Nest, Body>{loops, body, target});
    }

private:
    template <class Work>
    CROSSTUNE_INLINE void record(const Work& work) const {
        static_assert(sizeof(Work) <= max_work_bytes, "the loop's body captures too much");
        // Naming the function is what makes the compiler emit it.
        static_cast<void>(&detail::run_launch<Work>);
        const index points = detail::point_count(work.loops);
        if (points == 0 || plan_->count++ >= plan_->capacity) {
            return;
        }
        planned_launch& launch = plan_->launches[plan_->count - 1];
        launch.site = &detail::site_marker<Work>;
        launch.points = points;
        launch.work_bytes = sizeof(Work);
        const auto* bytes = reinterpret_cast<const unsigned char*>(&work);
        for (index i = 0; i < launch.work_bytes; ++i) {
            launch.work[i] = bytes[i];
        }
    }

    plan* plan_;
};

} // namespace crosstune
