// What the algorithms and all their back ends build on.
#pragma once

// Each back end has a namespace, so that the files of one program may be built for different ones.
#if defined(__HIP__)
#include <hip/hip_runtime.h>
#define CROSSTUNE_BACKEND hip_backend
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define CROSSTUNE_BACKEND cuda_backend
#elif defined(CROSSTUNE_TARGET_FORM)
#define CROSSTUNE_BACKEND openmp_target_backend
#else
#define CROSSTUNE_BACKEND openmp_backend
#endif

/// Marks a lambda or function that an algorithm calls, so that it is compiled for GPUs too.
#if defined(__CUDACC__) || defined(__HIP__)
#define CROSSTUNE_FUNCTION __host__ __device__
#else
#define CROSSTUNE_FUNCTION
#endif

#include <crosstune/launch.hpp>
#include <crosstune/profile_hook.hpp>
#include <crosstune/range.hpp>

#include <cstddef>
#include <stdexcept>

namespace crosstune {

/// Where a collection lives. Both the host and the algorithms can use `managed` memory.
enum class memory : unsigned char { host, managed, device };

/// A device refused an allocation, a copy or a launch.
class device_error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

CROSSTUNE_FUNCTION constexpr index lesser(index a, index b) { return a < b ? a : b; }

/// How many groups of `size` hold `count` things.
CROSSTUNE_FUNCTION constexpr index groups_of(index size, index count) {
    return count / size + (count % size == 0 ? 0 : 1);
}

} // namespace detail

} // namespace crosstune
