// The threads of a launch on the host.
#pragma once

#ifdef _OPENMP
#include <omp.h>
#endif

namespace crosstune::detail {

/// A `limit` of 0 leaves it to OpenMP.
inline int thread_count([[maybe_unused]] int limit) {
#ifdef _OPENMP
    const int available = omp_get_max_threads();
    return limit > 0 && limit < available ? limit : available;
#else
    return 1;
#endif
}

} // namespace crosstune::detail
