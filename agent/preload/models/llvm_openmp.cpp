// The calls for regions on the host that Clang and the compilers built on it make.
#include "agent/preload/models/host_call.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace crosstune::preload {
namespace {

using Fork = void(const SourceLocation*, std::int32_t, const void*, ...);

constinit RuntimeFunction<void(const SourceLocation*, std::int32_t, std::int32_t)>
    push_threads("__kmpc_push_num_threads");
constinit RuntimeFunction<std::int32_t(const SourceLocation*)>
    global_thread("__kmpc_global_thread_num");

/// The thread's next region has a num_threads clause.
thread_local bool has_pushed_threads = false;

/// C++ cannot pass on a variable number of arguments, so this passes a fixed number that is at
/// least as large. The runtime reads only `count`.
template <std::size_t... Position>
[[gnu::noinline]] void fork_with(Fork* fork, const SourceLocation* location, std::int32_t count,
                                 const void* body, std::va_list shared,
                                 std::index_sequence<Position...> /*positions*/) {
    std::array<void*, sizeof...(Position)> all{};
    for (std::int32_t i = 0; i < count; ++i) {
        all[i] = va_arg(shared, void*);
    }
    fork(location, count, body, all[Position]...);
}

/// `schedule(runtime)`, under any modifiers. Ordered loops have numbers of their own.
bool is_left_to_runtime(std::int32_t schedule) { return (schedule & 0xFFFF) == 37; }

template <class Bound, class Step>
std::int64_t llvm_trips(Bound first, Bound last, Step step) {
    return step == 0
               ? 0
               : (static_cast<std::int64_t>(last) - static_cast<std::int64_t>(first)) / step + 1;
}

} // namespace

CROSSTUNE_STAND_IN void __kmpc_push_num_threads(const SourceLocation* location, std::int32_t thread,
                                                std::int32_t count) {
    has_pushed_threads = true;
    push_threads.from(location)(location, thread, count);
}

CROSSTUNE_STAND_IN void __kmpc_push_num_threads_strict(const SourceLocation* location,
                                                       std::int32_t thread, std::int32_t count,
                                                       int severity, const char* message) {
    CROSSTUNE_REAL(__kmpc_push_num_threads_strict);
    has_pushed_threads = true;
    real.from(location)(location, thread, count, severity, message);
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the runtime's own signature
CROSSTUNE_STAND_IN void __kmpc_fork_call(const SourceLocation* location, std::int32_t count,
                                         const void* body, ...) {
    CROSSTUNE_REAL(__kmpc_fork_call);
    const HostCall call(body, std::exchange(has_pushed_threads, false), CROSSTUNE_CALLER, location);
    if (call.threads() != 0) {
        push_threads.from(body)(location, global_thread.from(body)(location), call.threads());
    }
    std::va_list shared;
    va_start(shared, body);
    if (count <= 8) {
        fork_with(real.from(body), location, count, body, shared, std::make_index_sequence<8>());
    } else if (count <= 48) {
        fork_with(real.from(body), location, count, body, shared, std::make_index_sequence<48>());
    } else if (count <= 2048) {
        fork_with(real.from(body), location, count, body, shared, std::make_index_sequence<2048>());
    } else {
        std::fputs("crosstune: a region shares over 2048 variables; run without crosstune\n",
                   stderr);
        std::abort();
    }
    va_end(shared);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define CROSSTUNE_LLVM_LOOPS(ending, Bound, Step)                                                  \
    CROSSTUNE_STAND_IN void __kmpc_dispatch_init_##ending(                                         \
        const SourceLocation* location, std::int32_t thread, std::int32_t schedule, Bound first,   \
        Bound last, Step step, Step chunk) {                                                       \
        CROSSTUNE_REAL(__kmpc_dispatch_init_##ending);                                             \
        note_loop(llvm_trips(first, last, step), is_left_to_runtime(schedule));                    \
        real.from(location)(location, thread, schedule, first, last, step, chunk);                 \
    }                                                                                              \
    CROSSTUNE_STAND_IN void __kmpc_for_static_init_##ending(                                       \
        const SourceLocation* location, std::int32_t thread, std::int32_t schedule,                \
        std::int32_t* is_last, Bound* first, Bound* last, Step* stride, Step step, Step chunk) {   \
        CROSSTUNE_REAL(__kmpc_for_static_init_##ending);                                           \
        note_loop(llvm_trips(*first, *last, step), false);                                         \
        real.from(location)(location, thread, schedule, is_last, first, last, stride, step,        \
                            chunk);                                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)
CROSSTUNE_LLVM_LOOPS(4, std::int32_t, std::int32_t)
CROSSTUNE_LLVM_LOOPS(4u, std::uint32_t, std::int32_t)
CROSSTUNE_LLVM_LOOPS(8, std::int64_t, std::int64_t)
CROSSTUNE_LLVM_LOOPS(8u, std::uint64_t, std::int64_t)

} // namespace crosstune::preload
