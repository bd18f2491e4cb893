// The fields of an interval, which several reports have. For source files only.
#pragma once

#include "schema/json/json_mapping.hpp"
#include "schema/measurement.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(Interval, low, high)

} // namespace crosstune
