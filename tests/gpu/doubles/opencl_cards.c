// Makes an OpenCL driver's devices answer as cards do. It is linked to a copy of the real loader,
// which has all the other functions.
//
//   FAKE_CL_VENDOR       `amd`: each has the same PCI address, and 256 as its largest work-group.
//                        `nvidia`: each has a UUID of the byte 0xAA and then 0123456789ABCDEF.
//   FAKE_GPU_EXCLUSIVE   a file to lock, so that one process at a time has a context
//   FAKE_GPU_LOG         a file that gets the name of each process that makes one
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>

static void* real(const char* name) { return dlsym(dlopen("libOpenCL.so.9", RTLD_NOW), name); }

static int answer(const void* bytes, size_t count, size_t room, void* value, size_t* size) {
    if (value != NULL && room >= count) {
        memcpy(value, bytes, count);
    }
    if (size != NULL) {
        *size = count;
    }
    return 0;
}

int clGetDeviceInfo(void* device, unsigned name, size_t room, void* value, size_t* size) {
    const char* vendor = getenv("FAKE_CL_VENDOR");
    const int is_amd = vendor != NULL && strcmp(vendor, "amd") == 0;
    const char* extension = is_amd ? "cl_amd_device_attribute_query" : "cl_khr_device_uuid";
    const unsigned char topology[24] = {[0] = 1, [21] = 0x02};
    const unsigned char uuid[16] = {0xAA, 0xAA, 0xAA, 0xAA, 0x01, 0x23, 0x45, 0x67,
                                    0x89, 0xAB, 0xCD, 0xEF, 0x01, 0x23, 0x45, 0x67};
    const unsigned long gpu = 4;
    const size_t preferred = 256;
    const size_t most = 1024;
    switch (name) {
    case 0x1000: return answer(&gpu, sizeof(gpu), room, value, size);
    case 0x1004: return answer(is_amd ? &preferred : &most, sizeof(most), room, value, size);
    case 0x1030: return answer(extension, strlen(extension) + 1, room, value, size);
    case 0x106A: return answer(uuid, sizeof(uuid), room, value, size);
    case 0x4031: return answer(&most, sizeof(most), room, value, size);
    case 0x4037: return answer(topology, sizeof(topology), room, value, size);
    default:
        return ((int (*)(void*, unsigned, size_t, void*, size_t*))real("clGetDeviceInfo"))(
            device, name, room, value, size);
    }
}

void* clCreateContext(const void* properties, unsigned count, void* devices, void* notify,
                      void* data, int* code) {
    const char* lock = getenv("FAKE_GPU_EXCLUSIVE");
    if (lock != NULL &&
        flock(open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600), LOCK_EX | LOCK_NB) != 0) {
        *code = -2; // CL_DEVICE_NOT_AVAILABLE
        return NULL;
    }
    char name[17] = "";
    prctl(PR_GET_NAME, name);
    const char* file = getenv("FAKE_GPU_LOG");
    FILE* log = file == NULL ? NULL : fopen(file, "a");
    if (log != NULL) {
        fprintf(log, "%s\n", name);
        fclose(log);
    }
    return ((void* (*)(const void*, unsigned, void*, void*, void*, int*))real("clCreateContext"))(
        properties, count, devices, notify, data, code);
}
