// Chooses the back end. Each defines `detail::backend`, with these members:
//
//   name                        as `crosstune platforms` has it
//   is_host, place(s)           whether it runs on the host's cores, and where for the profiler
//   backing(kind)               the memory that stands in for a kind which the back end lacks
//   reaches(kind)               whether a launch can use such memory where it is
//   allocate, release, copy     for memory whose backing is not the host's
//   for_each(count, body, s)    calls `body(i)` for every index
//   parts_for(count, s)         how many parts a reduction or a filter cuts its input into
//   for_parts(parts, body, s)   calls `body(part, team)` on every thread of each part's team
//
// Launches return when they are done, and are never empty.
#pragma once

#include <crosstune/algorithms/config.hpp>

#if defined(__CUDACC__) || defined(__HIP__)
#include <crosstune/algorithms/backends/gpu.hpp>
#elif defined(CROSSTUNE_TARGET_FORM)
#include <crosstune/algorithms/backends/target.hpp>
#else
#include <crosstune/algorithms/backends/host.hpp>
#endif

namespace crosstune::inline CROSSTUNE_BACKEND {

/// `openmp`, `openmp_target`, `cuda` or `hip`.
inline constexpr const char* backend_name = detail::backend::name;

} // namespace crosstune::inline CROSSTUNE_BACKEND
