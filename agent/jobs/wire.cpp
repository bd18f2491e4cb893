// The JSON of this folder's types.
#include "agent/jobs/check.hpp"
#include "schema/json/json_mapping.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(jobs::CheckedVariant, settings, status, message, resources)
CROSSTUNE_FIELDS(jobs::CheckedPlatform, platform, backend, variants, built_by)
CROSSTUNE_FIELDS(jobs::CheckReport, kernel, platforms)

CROSSTUNE_WIRE(jobs::CheckReport)

} // namespace crosstune
