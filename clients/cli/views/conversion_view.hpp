// The cost of converting arrays between layouts, as text.
#pragma once

#include "schema/sweep.hpp"

namespace crosstune::cli {

/// `3.1 ms from and to row-major, apart from the time; pays after 4 calls (row-major takes 2 ms)`
std::string conversion_text(const ConversionCost& cost);

} // namespace crosstune::cli
