// Algorithm objects: structs with a member function `map`, `mmap`, `filter` or `reduce`.
#pragma once

#include <crosstune/algorithms/concepts.hpp>

// For one such name, defines `has_NAME<A>`, and `as_NAME(a)`, which gives something to call: that
// member if there is one, and otherwise `a` itself.
//
// A member is found by its name alone, so that one with wrong parameters is an error and is not
// passed over. Templates and overloads have no address, but do make a decoy's name ambiguous.
// clang-format off
#define CROSSTUNE_MEMBER(name)                                                                     \
    struct name##_decoy { int name; };                                                             \
    template <class A>                                                                             \
    struct name##_probe : A, name##_decoy {};                                                      \
                                                                                                   \
    template <class A>                                                                             \
    concept has_##name = std::is_class_v<A> &&                                                     \
        !requires { requires std::is_member_object_pointer_v<decltype(&A::name)>; } &&             \
        (requires { &A::name; } ||                                                                 \
         (!std::is_final_v<A> && !requires { &name##_probe<A>::name; }));                          \
                                                                                                   \
    template <class A>                                                                             \
    struct name##_member {                                                                         \
        A object;                                                                                  \
                                                                                                   \
        template <class... X, class Object = A>                                                    \
        CROSSTUNE_FUNCTION auto operator()(X&&... x) const                                         \
            -> decltype(std::declval<const Object&>().name(static_cast<X&&>(x)...)) {              \
            return object.name(static_cast<X&&>(x)...);                                            \
        }                                                                                          \
    };                                                                                             \
                                                                                                   \
    template <class A>                                                                             \
    std::conditional_t<has_##name<A>, name##_member<A>, A> as_##name(const A& algorithm) {         \
        if constexpr (has_##name<A>) { return {algorithm}; } else { return algorithm; }            \
    }
// clang-format on

namespace crosstune::detail {

CROSSTUNE_MEMBER(map)
CROSSTUNE_MEMBER(mmap)
CROSSTUNE_MEMBER(filter)
CROSSTUNE_MEMBER(reduce)

} // namespace crosstune::detail

#undef CROSSTUNE_MEMBER
