// Hands launches to the profiler when CROSSTUNE_PROFILE is set. CROSSTUNE_NO_PROFILE compiles
// that out, and leaves a plain call. It is host code, under nvcc and hipcc too.
//
// A launcher takes its caller's place as a last, defaulted argument, and wraps its work:
//
//     template <class View, class Body>
//     void fill(View out, Body body, cudaStream_t stream,
//               detail::call_site site = detail::call_site()) {
//         const auto run = [&] { fill_kernel<<<blocks, threads, 0, stream>>>(out, body); };
//         detail::profiled(site, detail::on_cuda(stream), run, body, out);
//     }
//
// The place is `on_host(settings.threads)`, `on_target()`, `on_cuda(stream)` or `on_hip(stream)`.
// On a stream `run` need not wait. A launch that `run` makes through another launcher is part of
// the outer one, so an algorithm of several steps is one record.
//
// After the body come the views and `region`s that the launcher itself writes, scratch included.
// `run` is called exactly once, unless the user asks for replay and there are such views, or the
// body came from `with_writes`. The profiler may then restore them and call `run` again, so `run`
// must set a result, not add to it.
#pragma once

#include <crosstune/writes.hpp>

#ifdef CROSSTUNE_PROFILES
#include <crosstune/host/threads.hpp>
#endif

namespace crosstune::detail {

inline launch_place on_target() { return {launch_place::kind::target}; }
inline launch_place on_cuda(void* stream) { return {launch_place::kind::cuda, nullptr, 0, stream}; }
inline launch_place on_hip(void* stream) { return {launch_place::kind::hip, nullptr, 0, stream}; }

#ifdef CROSSTUNE_PROFILES

/// OpenMP gives the next region of the same size the same threads.
inline void on_team([[maybe_unused]] int limit, void (*visit)(void*), void* state) {
#ifdef _OPENMP
#pragma omp parallel num_threads(thread_count(limit))
#endif
    visit(state);
}

inline launch_place on_host(int thread_limit) {
    return {launch_place::kind::host, on_team, thread_limit};
}

/// As a default argument, it is the place of the call.
struct call_site {
    explicit constexpr call_site(const char* in = __builtin_FUNCTION(),
                                 const char* of = __builtin_FILE(), int at = __builtin_LINE())
        : function(in), file(of), line(at) {}

    const char* function;
    const char* file;
    int line;
};

/// -1 if the body declares nothing. Another wrapper may lie around the declaration.
template <class Body>
inline constexpr int declared_writes = -1;
template <class Body>
    requires requires { sizeof(Body::crosstune_writes); }
inline constexpr int declared_writes<Body> = sizeof(Body::crosstune_writes) / sizeof(region) - 1;

template <class Out>
concept has_region = requires(const Out& out) { detail::region_of(out); };

template <class Run, class Body, class... Out>
__attribute__((noinline, cold)) void hand_to_profiler(call_site site, launch_place place, Run run,
                                                      [[maybe_unused]] const Body& body,
                                                      [[maybe_unused]] const Out&... out) {
    const auto call = [](const void* work) { (*static_cast<const Run*>(work))(); };
    profiled_launch launch{site.function, site.file, site.line, place, call, &run, nullptr, 0};
    constexpr int declared = declared_writes<Body>;
    [[maybe_unused]] region writes[declared + 2 + sizeof...(Out)]{};
    if constexpr ((declared >= 0 || sizeof...(Out) > 0) && (has_region<Out> && ...)) {
        if constexpr (declared > 0) {
            for (; launch.write_count < declared; ++launch.write_count) {
                writes[launch.write_count] = body.crosstune_writes[launch.write_count];
            }
        }
        ((writes[launch.write_count++] = region_of(out)), ...);
        launch.writes = writes;
    }
    profiler()(&launch);
}

template <class Run, class Body, class... Out>
__attribute__((always_inline)) inline void
profiled(call_site site, launch_place place, const Run& run, const Body& body, const Out&... out) {
    if (profiler() == nullptr) [[likely]] {
        run();
    } else {
        hand_to_profiler(site, place, run, body, out...);
    }
}

#else

inline launch_place on_host(int /*thread_limit*/) { return {launch_place::kind::host}; }

struct call_site {};

template <class Run, class... Ignored>
__attribute__((always_inline)) inline void profiled(call_site /*site*/, launch_place /*place*/,
                                                    const Run& run, const Ignored&... /*writes*/) {
    run();
}

#endif

} // namespace crosstune::detail
