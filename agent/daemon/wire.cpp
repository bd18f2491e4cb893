// The JSON of this folder's types.
#include "agent/daemon/spool.hpp"
#include "schema/json/json_mapping.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(daemon::SpoolMark, crosstune_spool)

CROSSTUNE_WIRE(daemon::SpoolMark)

} // namespace crosstune
