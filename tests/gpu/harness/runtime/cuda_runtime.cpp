#include "tests/gpu/harness/runtime/cuda_runtime.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

struct Mapping {
    char* start;
    /// Without the closed page at its end.
    std::size_t bytes;
    bool managed;
};

const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
std::map<void*, Mapping> mappings;
const char* last_fault = "";

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

void set_device_access(int access) {
    for (const auto& [data, mapping] : mappings) {
        ::mprotect(mapping.start, mapping.bytes, mapping.managed ? PROT_READ | PROT_WRITE : access);
    }
}

cudaError_t allocate(void** data, std::size_t bytes, bool managed) {
    const std::size_t usable = rounded_up(bytes, page);
    void* start = ::mmap(nullptr, usable + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) {
        return cudaErrorMemoryAllocation;
    }
    const Mapping mapping{static_cast<char*>(start), usable, managed};
    ::mprotect(start, usable, PROT_READ | PROT_WRITE);
    // So that a result which relies on fresh memory being zero is wrong.
    std::memset(start, 0xA5, usable);
    *data = mapping.start + usable - bytes;
    mappings.emplace(*data, mapping);
    set_device_access(PROT_NONE);
    return cudaSuccess;
}

} // namespace

cudaError_t cudaMalloc(void** data, std::size_t bytes) { return allocate(data, bytes, false); }

cudaError_t cudaMallocManaged(void** data, std::size_t bytes) {
    return allocate(data, bytes, true);
}

cudaError_t cudaFree(void* data) {
    const Mapping mapping = mappings.at(data);
    mappings.erase(data);
    ::munmap(mapping.start, mapping.bytes + page);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/) {
    set_device_access(PROT_READ | PROT_WRITE);
    std::memcpy(to, from, bytes);
    set_device_access(PROT_NONE);
    return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error) {
    switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    default: return last_fault;
    }
}

cudaError_t simt::launch(dim3 grid, dim3 block, void (*thread)(void**), void** parameters) {
    if (grid.x == 0 || block.x == 0 || block.x > 1024) {
        return cudaErrorInvalidConfiguration;
    }
    const char* lanes = std::getenv("SIMT_LANES");
    warpSize = lanes == nullptr ? 32 : std::stoi(lanes);
    set_device_access(PROT_READ | PROT_WRITE);
    last_fault = run(grid, block, thread, parameters);
    set_device_access(PROT_NONE);
    return last_fault == nullptr ? cudaSuccess : cudaErrorLaunchFailure;
}
