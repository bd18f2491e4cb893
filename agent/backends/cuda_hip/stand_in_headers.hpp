#pragma once

#include "schema/bundle.hpp"

namespace crosstune {

/// Standard headers for NVRTC and hipRTC, which cannot read the host's. Most of what a device can
/// use of them is built in, so these add only types and constants.
Files stand_in_headers();

} // namespace crosstune
