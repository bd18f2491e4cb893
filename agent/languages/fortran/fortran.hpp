#pragma once

#include "agent/languages/spelling.hpp"

namespace crosstune::languages {

backends::Unit fortran_file(const std::string& path, const Macros& macros);

/// A `bind(C)` subroutine called `symbol` that passes the arguments to `procedure`. Unless that is
/// given as `module::name`, its module is looked for in `sources`.
backends::Unit fortran_shim(const Variant& variant, const std::vector<std::string>& sources,
                            const std::string& symbol, const std::string& procedure);

/// Whether the procedure is outside any module.
bool is_external(const std::string& procedure, const package::Package& package,
                 const std::vector<std::string>& sources);

/// Names an argument that does not fit such a procedure. `prototypes` is what gfortran's
/// `-fc-prototypes-external` printed.
std::optional<std::string> misfit_in_prototypes(const Kernel& kernel, const std::string& procedure,
                                                const std::string& prototypes);

} // namespace crosstune::languages
