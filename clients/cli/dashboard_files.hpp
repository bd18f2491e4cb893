#pragma once

#include "schema/bundle.hpp"

namespace crosstune::cli {

/// The page and its bundle, compiled in. Empty if the build could not make them.
const Files& dashboard_files();

} // namespace crosstune::cli
