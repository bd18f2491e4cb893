// Struct elements in any layout. A struct is cut into words of one size, and the word is the first
// dimension of an ordinary array, so that no list of members is needed.
#pragma once

#include <crosstune/view.hpp>

namespace crosstune {
namespace detail {

// clang-format off
template <int Bytes> struct word_with { using type = unsigned long; };
template <> struct word_with<4> { using type = unsigned; };
template <> struct word_with<2> { using type = unsigned short; };
template <> struct word_with<1> { using type = unsigned char; };
// clang-format on

CROSSTUNE_INLINE void copy_bytes(void* to, const void* from, unsigned long bytes) {
#ifdef __CUDACC_RTC__
    memcpy(to, from, bytes);
#else
    __builtin_memcpy(to, from, bytes);
#endif
}

} // namespace detail

/// The widest word that divides a struct: that of its widest member.
template <class Struct>
using word_of = typename detail::word_with<alignof(Struct)>::type;

/// The extent of the first dimension of an array of such structs.
template <class Struct>
inline constexpr int words_in = sizeof(Struct) / sizeof(word_of<Struct>);

/// A view of `[word, i, ...]`, seen as structs indexed by `(i, ...)`.
template <class Struct, class View>
class struct_view {
    using word = typename View::element;
    static constexpr int words = sizeof(Struct) / sizeof(word);
    static_assert(__is_trivially_copyable(Struct) && sizeof(Struct) % sizeof(word) == 0,
                  "the struct must be plain data, and a whole number of the array's elements");

public:
    using element = Struct;
    static constexpr int rank = View::rank - 1;

    CROSSTUNE_INLINE explicit struct_view(View array) : words_(array) {}

    /// One member, as in `get(&Particle::x, i)`. It touches only that member's word.
    template <class Member, class... Index>
    CROSSTUNE_INLINE Member get(Member Struct::* member, Index... position) const {
        const int offset = offset_of(member);
        const word whole = words_(offset / word_bytes, position...);
        Member value;
        detail::copy_bytes(&value, bytes_of(&whole) + offset % word_bytes, sizeof(Member));
        return value;
    }

    template <class Member, class Value, class... Index>
    CROSSTUNE_INLINE void set(Member Struct::* member, Value value, Index... position) const {
        const int offset = offset_of(member);
        const auto converted = static_cast<Member>(value);
        char* whole = reinterpret_cast<char*>(&words_(offset / word_bytes, position...));
        detail::copy_bytes(whole + offset % word_bytes, &converted, sizeof(Member));
    }

    template <class... Index>
    CROSSTUNE_INLINE Struct load(Index... position) const {
        Struct value;
        for (int w = 0; w < words; ++w) {
            const word part = words_(w, position...);
            detail::copy_bytes(reinterpret_cast<char*>(&value) + w * word_bytes, &part, word_bytes);
        }
        return value;
    }

    template <class... Index>
    CROSSTUNE_INLINE void store(const Struct& value, Index... position) const {
        for (int w = 0; w < words; ++w) {
            detail::copy_bytes(&words_(w, position...), bytes_of(&value) + w * word_bytes,
                               word_bytes);
        }
    }

    CROSSTUNE_INLINE index extent(int dimension) const { return words_.extent(dimension + 1); }

private:
    static constexpr int word_bytes = sizeof(word);

    CROSSTUNE_INLINE static const char* bytes_of(const void* object) {
        return static_cast<const char*>(object);
    }

    /// Folds to a constant.
    template <class Member>
    CROSSTUNE_INLINE static int offset_of(Member Struct::* member) {
        static_assert(sizeof(Member) <= sizeof(word) && sizeof(Member) == alignof(Member),
                      "a member that is not a scalar within one word needs load and store");
        const Struct sample{};
        return static_cast<int>(bytes_of(&(sample.*member)) - bytes_of(&sample));
    }

    View words_;
};

template <class Struct, class View>
CROSSTUNE_INLINE struct_view<Struct, View> as_structs(View array) {
    return struct_view<Struct, View>(array);
}

} // namespace crosstune
