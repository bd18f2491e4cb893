#pragma once

#include <crosstune/layouts/layout.hpp>

namespace crosstune::layouts {

/// The declared dimensions, counted from 1, each once, outermost in memory first.
template <class... Dimension>
constexpr layout ordered(Dimension... dimension) {
    return {sizeof...(Dimension), {static_cast<int>(dimension - 1)...}};
}

constexpr layout row(int rank) { return {rank}; }

constexpr layout column(int rank) {
    layout reversed{rank};
    for (int i = 0; i < rank; ++i) {
        reversed.order[i] = rank - 1 - i;
    }
    return reversed;
}

} // namespace crosstune::layouts
