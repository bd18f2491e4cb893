// Stands in for the runtimes of devices that the tests cannot have. Each prints what it is given.
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int acc_get_device_type(void) { return 5; }

void GOACC_parallel_keyed(int flags, void* body, size_t count, void* a, void* b, void* c, ...) {
    unsigned sizes[3] = {0};
    va_list tags;
    va_start(tags, c);
    for (unsigned tag; (tag = va_arg(tags, unsigned)) != 0;) {
        for (int axis = 0; axis < 3 && tag >> 28 == 1; ++axis) {
            if (tag >> axis & 1) sizes[axis] = va_arg(tags, unsigned);
        }
    }
    printf("acc %u %u %u\n", sizes[0], sizes[1], sizes[2]);
}

void GOMP_target_ext(int device, void* body, size_t count, void* a, void* b, void* c,
                     unsigned flags, void* depends, intptr_t* items) {
    long sizes[3] = {0};
    for (; *items != 0; ++items) {
        const int kind = *items >> 8 & 0xFF;
        sizes[kind] = *items & 128 ? *++items : *items >> 16;
    }
    printf("gnu %ld %ld\n", sizes[1], sizes[2]);
}

int __tgt_target_kernel(void* place, int64_t device, int teams, int threads, void* name, uint32_t* more) {
    printf("llvm %d %d %u %u\n", teams, threads, more[18], more[21]);
    return 0;
}

// A driver with one kernel, which doubles n floats, in the host's memory.
static char* allocations[2];
static size_t lengths[2];
void allocated(int which, void* start, size_t bytes) { allocations[which] = start, lengths[which] = bytes; }
int cuModuleGetFunction(void** function, void* module, const char* name) { return *function = lengths, 0; }
int cuCtxSynchronize(void) { return 0; }
int cuMemcpyDtoH_v2(void* to, void* from, size_t bytes) { return memcpy(to, from, bytes), 0; }
int cuFuncGetParamInfo(void* function, size_t i, size_t* offset, size_t* size) {
    *offset = 8 * i, *size = i < 2 ? 8 : 4;
    return i > 2;
}
int cuMemGetAddressRange_v2(char** start, size_t* bytes, char* address) {
    for (int i = 0; i < 2; ++i) {
        if (address == allocations[i]) return *start = address, *bytes = lengths[i], 0;
    }
    return 1;
}
int cuLaunchKernel(void* f, unsigned a, unsigned b, unsigned c, unsigned x, unsigned y, unsigned z,
                   unsigned shared, void* stream, void** values, void** extra) {
    for (int i = 0; i < *(int*)values[2]; ++i) (*(float**)values[0])[i] = 2 * (*(float**)values[1])[i];
    return 0;
}
