// Finds and loads the profiler's shared library when CROSSTUNE_PROFILE is set.
#pragma once

#include <crosstune/profiled_launch.hpp>

namespace crosstune::detail {

// Under names of our own, so that they clash with no declaration in the C library's headers. The
// loader's are weak, so that a program still links where they live in a library of their own.
char* c_getenv(const char* name) noexcept __asm__("secure_getenv");
int c_dprintf(int file, const char* format, ...) __asm__("dprintf");
int c_snprintf(char* to, unsigned long size, const char* format, ...) noexcept __asm__("snprintf");
void* c_dlopen(const char* file, int flags) noexcept __asm__("dlopen") __attribute__((weak));
void* c_dlsym(void* library, const char* name) noexcept __asm__("dlsym") __attribute__((weak));
char* c_dlerror() noexcept __asm__("dlerror") __attribute__((weak));

using profiler_entry = void (*)(const profiled_launch*);

/// Looks where an installation or a build of the source tree puts it, going by where this header
/// was, and then on the loader's path.
inline void* open_profiler() {
    constexpr int bind_now = 2;
    if (const char* given = c_getenv("CROSSTUNE_PROFILE_LIBRARY");
        given != nullptr && given[0] != '\0') {
        return c_dlopen(given, bind_now);
    }
    const char* const name = "libcrosstune_profiler.so";
    const char header[] = __FILE__;
    const int folder_length = static_cast<int>(sizeof header - sizeof "profiler_loader.hpp");
    // A relative path starts at the program, since anyone may have written to the current folder.
    const char* const start = header[0] == '/' ? "" : "$ORIGIN/";
    const char* const folders[]{"../../lib", "../../lib64", "../../../build/release"};
    for (const char* folder : folders) {
        char path[sizeof header + 64];
        c_snprintf(path, sizeof path, "%s%.*s%s/%s", start, folder_length, header, folder, name);
        if (void* library = c_dlopen(path, bind_now)) {
            return library;
        }
    }
    return c_dlopen(name, bind_now);
}

__attribute__((noinline, cold)) inline profiler_entry load_profiler() {
    const char* wanted = c_getenv("CROSSTUNE_PROFILE");
    if (wanted == nullptr || wanted[0] == '\0' || (wanted[0] == '0' && wanted[1] == '\0')) {
        return nullptr;
    }
    if (&c_dlopen == nullptr) {
        c_dprintf(2, "crosstune: nothing is profiled: link the program with -ldl\n");
        return nullptr;
    }
    void* library = open_profiler();
    void* entry = library == nullptr ? nullptr : c_dlsym(library, CROSSTUNE_PROFILER_ENTRY);
    if (entry == nullptr) {
        c_dprintf(2,
                  "crosstune: nothing is profiled: %s; set CROSSTUNE_PROFILE_LIBRARY to the "
                  "libcrosstune_profiler.so that came with crosstune\n",
                  c_dlerror());
    }
    return reinterpret_cast<profiler_entry>(entry);
}

/// Null unless the program is being profiled.
inline profiler_entry profiler() {
    static const profiler_entry entry = load_profiler();
    return entry;
}

} // namespace crosstune::detail
