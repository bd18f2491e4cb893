#pragma once

#include <crosstune/layouts/layout.hpp>

namespace crosstune::layouts {

/// Any layout, with its strides of four cache lines or more rounded up to an odd number of lines.
constexpr layout padded(layout how) {
    how.padded = true;
    return how;
}

} // namespace crosstune::layouts
