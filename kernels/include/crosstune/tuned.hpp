// Where a launch gets its settings when its caller names a kernel instead of giving them.
#pragma once

#include <crosstune/launch.hpp>

namespace crosstune {

/// One named size of a problem, as `kernel.json` declares it.
struct problem_size {
    const char* name;
    index value;
};

/// Overwrites in `settings` what is known of that kernel and problem, and leaves the rest.
using settings_hook = void (*)(const char* kernel, const problem_size* sizes, int count,
                               launch_settings& settings) noexcept;

namespace detail {
// One for the whole process, also where a library hides its symbols.
[[gnu::visibility("default")]] inline settings_hook installed_hook = nullptr;
} // namespace detail

/// The client library installs its own. Null removes the hook.
inline void set_settings_hook(settings_hook hook) noexcept {
    __atomic_store_n(&detail::installed_hook, hook, __ATOMIC_RELEASE);
}

/// What the hook makes of `fallback`, as in `tuned_settings("jacobi", {{"n", n}})`.
template <int Count>
launch_settings tuned_settings(const char* kernel, const problem_size (&sizes)[Count],
                               launch_settings fallback = {}) noexcept {
    if (const settings_hook hook = __atomic_load_n(&detail::installed_hook, __ATOMIC_ACQUIRE)) {
        hook(kernel, sizes, Count, fallback);
    }
    return fallback;
}

} // namespace crosstune
