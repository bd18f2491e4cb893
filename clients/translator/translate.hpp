#pragma once

#include "clients/translator/directive/translation.hpp"

namespace crosstune::translator {

/// Throws InputError, with the file, line, column and reason, for what it cannot prove safe.
Translation translate(const Request& request, const std::string& text);

} // namespace crosstune::translator
