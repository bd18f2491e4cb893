// The JSON of this folder's types.
#include "agent/jobs/check.hpp"
#include "schema/json/json_mapping.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(CheckedVariant, settings, status, message, resources)
CROSSTUNE_FIELDS(CheckedPlatform, platform, backend, variants)
CROSSTUNE_FIELDS(CheckReport, kernel, platforms)

CROSSTUNE_WIRE(CheckReport)

} // namespace crosstune
