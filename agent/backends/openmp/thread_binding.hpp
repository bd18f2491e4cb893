#pragma once

#include "system/processes/process.hpp"

namespace crosstune::backends {

/// The variables that give OpenMP one thread pinned to each core, and let a region ask for up to
/// `most_threads`.
Environment thread_binding(const std::vector<int>& cores, std::size_t most_threads);

} // namespace crosstune::backends
