// A team is the threads that work on one part of a reduction or a filter. All of them must make
// the same calls.
#pragma once

#include <crosstune/algorithms/config.hpp>

namespace crosstune::detail {

template <class T>
struct running_count {
    /// Of the threads with a lower rank.
    T before;
    T all;
};

struct team_of_one {
    CROSSTUNE_INLINE static constexpr int rank() { return 0; }
    CROSSTUNE_INLINE static constexpr int size() { return 1; }

    /// Rank 0 gets the combination of every thread's value.
    template <class T, class Operation>
    CROSSTUNE_INLINE static T combine(T value, const Operation& /*operation*/) {
        return value;
    }

    template <class T>
    CROSSTUNE_INLINE static running_count<T> count(T own) {
        return {0, own};
    }
};

template <class Body>
struct on_team_of_one {
    Body body;

    CROSSTUNE_INLINE void operator()(index part) const { body(part, team_of_one{}); }
};

} // namespace crosstune::detail
