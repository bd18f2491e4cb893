// The field lists that sweeps and settings files share.
#pragma once

#include "schema/json/json_mapping.hpp"
#include "schema/sweep.hpp"

namespace crosstune::inline schema {

CROSSTUNE_FIELDS(SizeRange, size, low, high, others, loss)
CROSSTUNE_FIELDS(RangeReport::Step, from, settings)
CROSSTUNE_FIELDS(RangeReport, platform, range, steps, sizes, worst_loss)

} // namespace crosstune::inline schema
