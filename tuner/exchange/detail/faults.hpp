#pragma once

#include "system/errors.hpp"

namespace crosstune::exchange {

/// A fault in the file, which `read_results` puts the file's name to. It is no InputError, so
/// that those of the caller's source and sink can be told from it.
struct BadFile : Error {
    using Error::Error;
};

/// The text is not valid JSON.
struct BadSyntax : BadFile {
    using BadFile::BadFile;
};

/// The text ends inside a JSON value.
struct CutOff : BadSyntax {
    using BadSyntax::BadSyntax;
};

} // namespace crosstune::exchange
