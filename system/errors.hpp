// Faults. The server turns each into an HTTP status, and the CLI into an exit code.
#pragma once

#include <stdexcept>

namespace crosstune {

struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The input is refused. The message names the place and the cause.
struct InputError : Error {
    using Error::Error;
};

struct NotFound : Error {
    using Error::Error;
};

struct Unauthorized : Error {
    using Error::Error;
};

/// The request is sound but cannot be met as things stand.
struct Conflict : Error {
    using Error::Error;
};

/// The server cannot be reached or is failing. Trying again may help.
struct Unavailable : Error {
    using Error::Error;
};

/// The work was asked to stop.
struct Interrupted : Error {
    Interrupted() : Error("interrupted") {}
};

} // namespace crosstune
