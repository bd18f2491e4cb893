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

#ifdef _OPENMP
inline int team_size() { return omp_get_num_threads(); }
inline int thread_number() { return omp_get_thread_num(); }
#else
inline int team_size() { return 1; }
inline int thread_number() { return 0; }
#endif

} // namespace crosstune::detail
