/* Preloaded, it stands in for a CPU with one hardware counter, on which every event counts page
 * faults. PAPI and the kernel's counting stay real. With FAKE_PMU_FORBIDDEN set, the kernel refuses
 * every event. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>

long syscall(long number, ...) {
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    long words[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; ++i) {
        words[i] = va_arg(list, long);
    }
    va_end(list);
    if (number == SYS_perf_event_open && getenv("FAKE_PMU_FORBIDDEN") != NULL) {
        errno = EACCES;
        return -1;
    }
    struct perf_event_attr event;
    if (number == SYS_perf_event_open) {
        event = *(struct perf_event_attr*)words[0];
        const int group = (int)words[3];
        if (event.type != PERF_TYPE_SOFTWARE && group != -1) {
            errno = EINVAL;
            return -1;
        }
        if (event.type != PERF_TYPE_SOFTWARE) {
            event.type = PERF_TYPE_SOFTWARE;
            event.config = PERF_COUNT_SW_PAGE_FAULTS;
        }
        words[0] = (long)&event;
    }
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
