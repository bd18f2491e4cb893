// What reductions and filters share: both work on parts of their input, and then join the parts.
#pragma once

#include <crosstune/algorithms/staging.hpp>

namespace crosstune::detail::inline CROSSTUNE_BACKEND {

/// Cuts the indices below `count` into `parts` runs, in order. The last ones may be empty.
struct cut {
    index count;
    index parts;

    CROSSTUNE_INLINE span operator[](index part) const {
        const index length = groups_of(parts, count);
        return {lesser(part * length, count), lesser((part + 1) * length, count)};
    }
};

template <class T>
T download_one(const T* on_device) {
    T value;
    copy_bytes<memory::host, memory::device>(&value, on_device, sizeof(T));
    return value;
}

} // namespace crosstune::detail::inline CROSSTUNE_BACKEND
