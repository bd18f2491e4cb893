// How a kernel's parameters bear on the headers that it includes.
#pragma once

#include "agent/languages/spelling.hpp"

namespace crosstune::languages {

/// Hides the parameters from the vendors' and the standard headers, which have names such as `N`
/// and `BLOCK_THREADS` of their own. A macro with a library's prefix is meant for it.
std::string with_headers_shielded(const std::string& code, Macros macros,
                                  const package::Package& package);

/// Whether an `#include <...>` stands under an `#if` that names one of the macros.
bool has_varying_headers(const std::string& code, const Macros& macros);

} // namespace crosstune::languages
