// Parameters that cannot change what runs, most often because their name is misspelt.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::package {

/// Those with several values that nothing names, on any back end. It errs towards "used": a header
/// of the node's own, or a name pasted together by `##`, could be a use that the text does not
/// show.
std::vector<std::string> find_unused(const Package& package);

/// Clears their `is_used`, on every back end.
void mark_unused(Kernel& kernel, const std::vector<std::string>& names);

} // namespace crosstune::package
