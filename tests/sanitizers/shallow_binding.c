/* Preloaded, it loads every library without RTLD_DEEPBIND. CUPTI asks for that, and a sanitizer
 * ends any program that does. */
#define _GNU_SOURCE
#include <dlfcn.h>

void* dlopen(const char* file, int mode) {
    void* (*next)(const char*, int) = (void* (*)(const char*, int))dlsym(RTLD_NEXT, "dlopen");
    return next(file, mode & ~RTLD_DEEPBIND);
}
