#pragma once

#include <crosstune/layouts/layout.hpp>

namespace crosstune::layouts {

/// A struct of arrays. The first declared dimension is the field, and each field is one array.
constexpr layout soa(int rank) { return {rank}; }

} // namespace crosstune::layouts
