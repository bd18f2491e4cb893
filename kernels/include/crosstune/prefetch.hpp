// Saying where a body first touches an array, so that the host can fetch it early.
#pragma once

#include <crosstune/config.hpp>

namespace crosstune {

#ifdef CROSSTUNE_FOR_DEVICE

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

/// The body, with a hint that `array(indices + offset...)` is the element that no earlier point has
/// read. A stencil reads so many rows that processors lose track of that one.
template <class Body, class View, class... Offset>
CROSSTUNE_INLINE auto with_prefetch(Body body, View array, Offset... offset) {
    const auto leading = [=](auto... position) {
        return reinterpret_cast<const char*>(&array((position + offset)...));
    };
    return detail::prefetching_body<Body, decltype(leading)>{body, leading};
}

#endif

} // namespace crosstune
