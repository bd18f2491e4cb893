// What passes between the library's headers and the profiler's shared library.
#pragma once

#include <crosstune/config.hpp>

/// The profiler's one function. A change to `profiled_launch` needs a new number here.
#define CROSSTUNE_PROFILER_ENTRY "crosstune_profile_1"

#if !defined(CROSSTUNE_NO_PROFILE) && defined(__linux__) && !defined(__CUDACC_RTC__) &&            \
    !defined(__HIPCC_RTC__)
#define CROSSTUNE_PROFILES
#endif

namespace crosstune {

/// Memory that is no view's.
struct region {
    void* data;
    index bytes;
};

/// Where a launch runs.
struct launch_place {
    enum class kind : unsigned char { host, target, cuda, hip } on;
    /// On the host, calls `visit(state)` on each thread of a launch with this limit.
    void (*on_team)(int limit, void (*visit)(void* state), void* state) = nullptr;
    int thread_limit = 0;
    /// CUDA's or HIP's.
    void* stream = nullptr;
};

struct profiled_launch {
    const char* function;
    const char* file;
    int line;
    launch_place place;
    /// Does the launch once.
    void (*run)(const void* work);
    const void* work;
    /// What it declares that it writes. Null if it declares nothing.
    const region* writes;
    int write_count;
};

} // namespace crosstune
