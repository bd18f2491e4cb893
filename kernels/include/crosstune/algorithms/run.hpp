// Runs an algorithm object as whichever algorithm its members make it.
#pragma once

#include <crosstune/algorithms/filter.hpp>
#include <crosstune/algorithms/map.hpp>
#include <crosstune/algorithms/reduce.hpp>

namespace crosstune {

/// It has one of the four member functions, or `map` with either `filter` or `reduce`.
template <class A>
concept algorithm_object =
    (detail::has_map<A> && !detail::has_mmap<A> &&
     !(detail::has_filter<A> && detail::has_reduce<A>)) ||
    (!detail::has_map<A> &&
     detail::has_mmap<A> + detail::has_filter<A> + detail::has_reduce<A> == 1);

} // namespace crosstune

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

enum class algorithm_kind : unsigned char { map, mmap, filter, reduce, map_filter, map_reduce };

template <class A>
constexpr algorithm_kind kind_of() {
    static_assert(algorithm_object<A>,
                  "crosstune: an algorithm object needs one member function called map, mmap, "
                  "filter or reduce, or else map with filter or map with reduce");
    if (has_filter<A>) {
        return has_map<A> ? algorithm_kind::map_filter : algorithm_kind::filter;
    }
    if (has_reduce<A>) {
        return has_map<A> ? algorithm_kind::map_reduce : algorithm_kind::reduce;
    }
    return has_mmap<A> ? algorithm_kind::mmap : algorithm_kind::map;
}

/// Only the fused algorithms use `second`.
template <algorithm_kind Kind, memory Wanted, class Inputs, class First, class Second>
auto run_as(const Inputs& in, const First& first, [[maybe_unused]] const Second& second,
            const launch_options& options) {
    if constexpr (Kind == algorithm_kind::map) {
        return map_to<Wanted>(in, first, options);
    } else if constexpr (Kind == algorithm_kind::mmap) {
        crosstune::mmap(in, first, options);
    } else if constexpr (Kind == algorithm_kind::filter) {
        return filter_to<Wanted>(in, first, options);
    } else if constexpr (Kind == algorithm_kind::reduce) {
        return crosstune::reduce(in, first, options);
    } else if constexpr (Kind == algorithm_kind::map_filter) {
        return map_filter_to<Wanted>(in, first, second, options);
    } else {
        return crosstune::map_reduce(in, first, second, options);
    }
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND

namespace crosstune::inline CROSSTUNE_BACKEND {

template <class In, class Algorithm>
[[nodiscard]] auto run(In&& in, const Algorithm& algorithm,
                       const launch_options& options = launch_options()) {
    const auto all = detail::inputs_of(in);
    return detail::run_as<detail::kind_of<Algorithm>(), decltype(all)::home>(all, algorithm,
                                                                             algorithm, options);
}

} // namespace crosstune::inline CROSSTUNE_BACKEND
