// What a kernel.json says beyond its own kernel: other implementations of it, and a small problem.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::package {

/// For each entry of `implementations`, a kernel named NAME-KEY of the same application, with the
/// same problem, arguments and answer. `file` and `embedded` are as for `gather_package`.
/// Throws InputError.
std::vector<Package> implementations_in(const std::string& text, const std::filesystem::path& file,
                                        const Files* embedded = nullptr);

/// Those of a kernel of the suite; none for any other name.
std::vector<Package> suite_implementations(std::string_view name);

/// Throws InputError if the manifest has no `small_problem`.
Problem small_problem_of(const Package& package);

} // namespace crosstune::package
