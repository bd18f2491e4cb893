#pragma once

#include <crosstune/layouts/aos.hpp>

namespace crosstune::layouts {

/// An array of structs whose fields each hold `lanes` neighbours, a power of two. The last block
/// of each row is filled up with padding.
constexpr layout aosoa(int rank, int lanes) {
    layout blocked = aos(rank);
    blocked.lanes = lanes;
    return blocked;
}

} // namespace crosstune::layouts
