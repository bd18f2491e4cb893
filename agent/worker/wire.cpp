// The JSON of this folder's types.
#include "agent/worker/protocol.hpp"
#include "schema/json/json_mapping.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(statistics::Difference, array, added, other_values, is_incomplete, rtol_needed,
                 is_close, sums)
CROSSTUNE_FIELDS(worker::Reply, status, message, samples_ns, metrics, difference, warnings, spent,
                 error)

CROSSTUNE_WIRE(worker::Reply)

} // namespace crosstune
