// Faults. The server turns each into an HTTP status, and the CLI into an exit code.
#pragma once

#include <stdexcept>

namespace crosstune::inline system {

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

/// The token is valid, but does not allow this.
struct Forbidden : Unauthorized {
    using Unauthorized::Unauthorized;
};

/// The request is sound but cannot be met as things stand.
struct Conflict : Error {
    using Error::Error;
};

/// The server cannot be reached or is failing. Trying again may help.
struct Unavailable : Error {
    using Error::Error;
};

/// The server's disk is full. Nothing of the request was stored.
struct StorageFull : Unavailable {
    using Unavailable::Unavailable;
};

/// The work was asked to stop.
struct Interrupted : Error {
    Interrupted() : Error("interrupted") {}
};

} // namespace crosstune::inline system
