#pragma once

namespace crosstune::cli {

/// `commit 0123456789ab`, and whether the tree had changes. cmake/Commit.cmake defines it.
const char* built_from();

} // namespace crosstune::cli
