#pragma once

#include "agent/shim/spelling.hpp"

namespace crosstune {

Unit fortran_file(const std::string& path, const Macros& macros);

/// A `bind(C)` subroutine called `symbol` that passes the arguments to `procedure`. Unless that is
/// given as `module::name`, its module is looked for in `sources`.
Unit fortran_shim(const Variant& variant, const std::vector<std::string>& sources,
                  const std::string& symbol, const std::string& procedure);

} // namespace crosstune
