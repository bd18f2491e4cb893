// Runs the layout translator, which is a separate program because it needs libclang.
#pragma once

#include "clients/translator/directive/translation.hpp"

#include <filesystem>

namespace crosstune::cli {

/// Paths in the request start at `folder`. Throws InputError for a refusal, and Error if the
/// translator is not installed.
translator::Translation run_translator(const translator::Request& request,
                                       const std::filesystem::path& folder = {});

} // namespace crosstune::cli
