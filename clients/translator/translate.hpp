#pragma once

#include "clients/translator/directive/translation.hpp"

namespace crosstune::transform {

/// Throws InputError, with the file, line, column and reason, for what it cannot prove safe.
Translation translate(const Request& request, const std::string& text);

} // namespace crosstune::transform
