// Faults that narrow those of errors.hpp, and have HTTP statuses of their own.
#pragma once

#include "system/errors.hpp"

namespace crosstune {

/// The token is valid, but does not allow this.
struct Forbidden : Unauthorized {
    using Unauthorized::Unauthorized;
};

/// The server's disk is full. Nothing of the request was stored.
struct StorageFull : Unavailable {
    using Unavailable::Unavailable;
};

} // namespace crosstune
