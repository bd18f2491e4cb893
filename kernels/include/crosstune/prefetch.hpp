// Saying where a body first touches an array, so that the host can fetch it early.
#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

#ifdef CROSSTUNE_FOR_DEVICE

template <class Element>
CROSSTUNE_INLINE void prefetch(const Element& /*element*/) {}

template <class Body, class View, class... Offset>
CROSSTUNE_INLINE Body with_prefetch(Body body, View /*array*/, Offset... /*offset*/) {
    return body;
}

#else

namespace detail {

template <class Body, class Leading>
struct prefetching_body : Body {
    Leading crosstune_leading;
};

} // namespace detail

/// Starts to load an element that a later point will read. It may lie beyond its array.
template <class Element>
CROSSTUNE_INLINE void prefetch(const Element& element) {
    __builtin_prefetch(&element);
    // GCC drops the call of a function that only prefetches, as having no effect.
    __asm__ volatile("");
}

/// The body, with a function that calls `fetch(element)` for each element that it is the first to
/// read: `leading(fetch, indices...)`. A stencil reads so many rows that processors lose track of
/// those.
template <class Body, class Leading>
    requires(!requires { Leading::rank; })
CROSSTUNE_INLINE auto with_prefetch(Body body, Leading leading) {
    return detail::prefetching_body<Body, Leading>{body, leading};
}

/// The same, for the one element `array(indices + offset...)`.
template <class Body, class View, class... Offset>
    requires requires { View::rank; }
CROSSTUNE_INLINE auto with_prefetch(Body body, View array, Offset... offset) {
    return with_prefetch(
        body, [=](const auto& fetch, auto... position) { fetch(array((position + offset)...)); });
}

#endif

} // namespace crosstune
