// GCC's calls for regions on the host. It compiles a loop with no schedule, or a static one, into
// the region's own code, so that such a loop's trip count never reaches the runtime.
#include "agent/preload/models/host_call.hpp"

namespace crosstune::preload {
namespace {

using GnuBody = void (*)(void*);
using Unsigned = unsigned long long;

std::int64_t gnu_trips(long start, long end, long step) {
    return step == 0 ? 0 : (end - start + step + (step > 0 ? -1 : 1)) / step;
}

/// `threads` is 0 unless a clause states it.
template <class Function, class... Rest>
auto launch_team(Function& real, GnuBody body, void* data, unsigned threads, Rest... rest) {
    const void* address = reinterpret_cast<const void*>(body);
    const HostCall call(address, threads != 0);
    if constexpr (sizeof...(Rest) >= 4) {
        // Start, end and step; then the chunk, unless the runtime decides the schedule.
        [](long start, long end, long step, auto... others) {
            note_loop(gnu_trips(start, end, step), sizeof...(others) == 1);
        }(rest...);
    }
    return real.from(address)(body, data, threads != 0 ? threads : call.threads(), rest...);
}

} // namespace

CROSSTUNE_STAND_IN void GOMP_parallel(GnuBody body, void* data, unsigned threads, unsigned flags) {
    CROSSTUNE_REAL(GOMP_parallel);
    launch_team(real, body, data, threads, flags);
}

CROSSTUNE_STAND_IN unsigned GOMP_parallel_reductions(GnuBody body, void* data, unsigned threads,
                                                     unsigned flags) {
    CROSSTUNE_REAL(GOMP_parallel_reductions);
    return launch_team(real, body, data, threads, flags);
}

CROSSTUNE_STAND_IN void GOMP_parallel_sections(GnuBody body, void* data, unsigned threads,
                                               unsigned count, unsigned flags) {
    CROSSTUNE_REAL(GOMP_parallel_sections);
    launch_team(real, body, data, threads, count, flags);
}

#define CROSSTUNE_STATED_SCHEDULE(kind)                                                            \
    CROSSTUNE_STAND_IN void GOMP_parallel_loop_##kind(GnuBody body, void* data, unsigned threads,  \
                                                      long start, long end, long step, long chunk, \
                                                      unsigned flags) {                            \
        CROSSTUNE_REAL(GOMP_parallel_loop_##kind);                                                 \
        launch_team(real, body, data, threads, start, end, step, chunk, flags);                    \
    }                                                                                              \
    CROSSTUNE_STAND_IN bool GOMP_loop_##kind##_start(long start, long end, long step, long chunk,  \
                                                     long* first, long* last) {                    \
        CROSSTUNE_REAL(GOMP_loop_##kind##_start);                                                  \
        note_loop(gnu_trips(start, end, step), false);                                             \
        return real.from(CROSSTUNE_CALLER)(start, end, step, chunk, first, last);                  \
    }                                                                                              \
    CROSSTUNE_STAND_IN bool GOMP_loop_ull_##kind##_start(bool up, Unsigned start, Unsigned end,    \
                                                         Unsigned step, Unsigned chunk,            \
                                                         Unsigned* first, Unsigned* last) {        \
        CROSSTUNE_REAL(GOMP_loop_ull_##kind##_start);                                              \
        note_loop(gnu_trips(long(start), long(end), long(step)), false);                           \
        return real.from(CROSSTUNE_CALLER)(up, start, end, step, chunk, first, last);              \
    }
CROSSTUNE_STATED_SCHEDULE(dynamic)
CROSSTUNE_STATED_SCHEDULE(guided)
CROSSTUNE_STATED_SCHEDULE(nonmonotonic_dynamic)
CROSSTUNE_STATED_SCHEDULE(nonmonotonic_guided)

#define CROSSTUNE_RUNTIME_SCHEDULE(kind)                                                           \
    CROSSTUNE_STAND_IN void GOMP_parallel_loop_##kind(GnuBody body, void* data, unsigned threads,  \
                                                      long start, long end, long step,             \
                                                      unsigned flags) {                            \
        CROSSTUNE_REAL(GOMP_parallel_loop_##kind);                                                 \
        launch_team(real, body, data, threads, start, end, step, flags);                           \
    }                                                                                              \
    CROSSTUNE_STAND_IN bool GOMP_loop_##kind##_start(long start, long end, long step, long* first, \
                                                     long* last) {                                 \
        CROSSTUNE_REAL(GOMP_loop_##kind##_start);                                                  \
        note_loop(gnu_trips(start, end, step), true);                                              \
        return real.from(CROSSTUNE_CALLER)(start, end, step, first, last);                         \
    }                                                                                              \
    CROSSTUNE_STAND_IN bool GOMP_loop_ull_##kind##_start(                                          \
        bool up, Unsigned start, Unsigned end, Unsigned step, Unsigned* first, Unsigned* last) {   \
        CROSSTUNE_REAL(GOMP_loop_ull_##kind##_start);                                              \
        note_loop(gnu_trips(long(start), long(end), long(step)), true);                            \
        return real.from(CROSSTUNE_CALLER)(up, start, end, step, first, last);                     \
    }
CROSSTUNE_RUNTIME_SCHEDULE(runtime)
CROSSTUNE_RUNTIME_SCHEDULE(nonmonotonic_runtime)
CROSSTUNE_RUNTIME_SCHEDULE(maybe_nonmonotonic_runtime)

} // namespace crosstune::preload
