// Saying what a body writes, for the replay that a user may ask of the profiler: docs/profiling.md.
#pragma once

#include <crosstune/profiled_launch.hpp>

#ifdef CROSSTUNE_PROFILES

#include <crosstune/profiler_loader.hpp>
#include <crosstune/view.hpp>

namespace crosstune {

namespace detail {

inline region region_of(region memory) { return memory; }

/// The element at the far end of each dimension whose bit is set in `corner`.
template <class View, class... Position>
auto* corner_of(const View& array, int corner, Position... position) {
    constexpr int d = sizeof...(Position);
    if constexpr (d == View::rank) {
        return &array(position...);
    } else {
        return corner_of(array, corner, position..., (corner >> d & 1) * (array.extent(d) - 1));
    }
}

/// From the view's lowest element to its highest, with whatever lies between.
template <class T, int Rank, int Unit, int Fields, int Lanes>
region region_of(const view<T, Rank, Unit, Fields, Lanes>& array) {
    for (int d = 0; d < Rank; ++d) {
        if (array.extent(d) <= 0) {
            return {};
        }
    }
    T* lowest = corner_of(array, 0);
    T* highest = lowest;
    for (int corner = 1; corner < 1 << Rank; ++corner) {
        T* element = corner_of(array, corner);
        lowest = element < lowest ? element : lowest;
        highest = element > highest ? element : highest;
    }
    return {lowest, (highest + 1 - lowest) * static_cast<index>(sizeof(T))};
}

template <class Body, int Count>
struct declared_body : Body {
    /// The last is spare, since an array cannot be empty.
    region crosstune_writes[Count + 1];
};

} // namespace detail

/// The body, with a promise that it changes nothing but these views and regions.
template <class Body, class... Written>
detail::declared_body<Body, sizeof...(Written)> with_writes(Body body, const Written&... written) {
    return {body, {(detail::profiler() == nullptr ? region{} : detail::region_of(written))...}};
}

} // namespace crosstune

#else

namespace crosstune {

/// Being constexpr, it serves in device code too.
template <class Body, class... Written>
constexpr Body with_writes(Body body, const Written&... /*written*/) {
    return body;
}

} // namespace crosstune

#endif
