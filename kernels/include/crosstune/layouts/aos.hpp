#pragma once

#include <crosstune/layouts/layout.hpp>

namespace crosstune::layouts {

/// An array of structs. The first declared dimension is the field, and goes innermost.
constexpr layout aos(int rank) {
    layout rotated{rank};
    for (int i = 0; i < rank; ++i) {
        rotated.order[i] = (i + 1) % rank;
    }
    return rotated;
}

} // namespace crosstune::layouts
