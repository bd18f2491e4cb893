#pragma once

#include <cstddef>

namespace crosstune::arrays {

/// Writes a range back to memory and drops it from every core's caches.
/// Throws Error on a processor where user code cannot.
void flush_from_caches(const void* data, std::size_t bytes);

} // namespace crosstune::arrays
