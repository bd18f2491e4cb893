/* Tuned settings inside an application. docs/look-up.md is the manual.
 *
 * Every function is safe on any thread. Only crosstune_wait waits for the network. */
#ifndef CROSSTUNE_CLIENT_H
#define CROSSTUNE_CLIENT_H

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* One named size of a problem. Sizes that are left out take the kernel's default. */
typedef struct crosstune_size {
    const char* name;
    long value;
} crosstune_size;

/* It never changes, and lasts as long as the process. No text in it is null. */
typedef struct crosstune_answer {
    /* 0 if there are no settings to give; `note` then says why. */
    int found;
    /* The row of a header's table; -1 for any other look-up. */
    int variant;
    /* exact, runner_up, nearest_problem, similar_platform, portable, default, or none. */
    const char* match;
    const char* version;
    const char* platform;
    /* As in "tile=8 schedule=static". */
    const char* settings;
    /* The platforms and the problem that they were measured on. */
    const char* from;
    /* RFC 3339; empty if it is not known. */
    const char* measured_at;
    /* As a share of the best's performance; negative if it is not known. */
    double expected_loss;
    const char* note;
    /* All of the above, and more. */
    const char* json;
} crosstune_answer;

/* `kernel` is NAME, or NAME@HASH for one version. The result is never null. Asking again takes no
 * lock and allocates nothing. */
const crosstune_answer* crosstune_look_up(const char* kernel, const crosstune_size* sizes,
                                          int count);

/* The same for a platform by its name; null means the one that this process runs on. */
const crosstune_answer* crosstune_look_up_on(const char* platform, const char* kernel,
                                             const crosstune_size* sizes, int count);

/* These give `fallback` if the answer has no such setting, or not of that kind. True is 1, and
 * every setting has a text. */
long crosstune_integer(const crosstune_answer* answer, const char* name, long fallback);
double crosstune_real(const crosstune_answer* answer, const char* name, double fallback);
const char* crosstune_text(const crosstune_answer* answer, const char* name, const char* fallback);

/* Seconds since the settings were measured; negative if that is not known. */
double crosstune_age_s(const crosstune_answer* answer);

/* Takes the place of an environment variable: "server" of CROSSTUNE_SERVER, and so on. Call it
 * before any look-up. Returns null, or a message that lasts until this thread's next call. */
const char* crosstune_configure(const char* option, const char* value);

/* Starts to refresh a kernel's settings, as its first look-up would. */
void crosstune_prepare(const char* kernel);

/* Waits at most so long for the refreshes under way. Returns 1 if they have ended, well or not. */
int crosstune_wait(double seconds);

/* The first call counts. In C and C++ this header makes it. */
void crosstune_set_compiler(const char* family, int major);

#pragma GCC visibility pop

#ifndef CROSSTUNE_BUILDING_CLIENT
/* The compiler is part of the platform, and only the application's own code knows it. */
__attribute__((constructor(101))) static void crosstune_note_compiler(void) {
#if defined(__INTEL_LLVM_COMPILER)
    crosstune_set_compiler("icx", __clang_major__);
#elif defined(__clang__)
    crosstune_set_compiler("clang", __clang_major__);
#else
    crosstune_set_compiler("gcc", __GNUC__);
#endif
}
#endif

#ifdef __cplusplus
}
#endif

#endif
