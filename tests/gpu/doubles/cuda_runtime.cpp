// Stands in for as much of libcudart as nvcc's own code calls for a launch. It is part of the
// driver's double, which a test links to under the runtime's name.
//
// Nothing can run the real code of a kernel `k`, so the source exports `k_on_cpu`, which is called
// with the launch's parameters and its number of threads. A launch then keeps its stream busy for
// 2 ms, and every stream but the default stands for a non-blocking one.
#include "tests/gpu/doubles/fake_gpu.hpp"

#include <dlfcn.h>

#include <map>
#include <thread>
#include <utility>

namespace {

struct Configuration {
    fake::Extent grid;
    fake::Extent block;
    std::size_t shared_bytes;
    void* stream;
} pushed;

std::map<const void*, std::string> kernel_names;
int last_error = 0;

} // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) { return &pushed.stream; }
void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}
char __cudaInitModule(void** /*binary*/) { return 1; }
void __cudaRegisterFunction(void** /*binary*/, const void* stub, const char* name) {
    kernel_names[stub] = name;
}

unsigned __cudaPushCallConfiguration(fake::Extent grid, fake::Extent block,
                                     std::size_t shared_bytes, void* stream) {
    pushed = {grid, block, shared_bytes, stream};
    return 0;
}

int __cudaPopCallConfiguration(fake::Extent* grid, fake::Extent* block, std::size_t* shared_bytes,
                               void** stream) {
    *grid = pushed.grid;
    *block = pushed.block;
    *shared_bytes = pushed.shared_bytes;
    *stream = pushed.stream;
    return 0;
}

int __cudaGetKernel(const void** kernel, const void* stub) {
    *kernel = stub;
    return 0;
}

int cudaLaunchKernel(const void* stub, fake::Extent grid, fake::Extent block, void** parameters,
                     std::size_t /*shared_bytes*/, void* stream) {
    constexpr int invalid_configuration = 9;
    if (block.x > fake::Limits::threads) {
        return last_error = invalid_configuration;
    }
    Dl_info library{};
    ::dladdr(stub, &library);
    void* twin =
        ::dlsym(::dlopen(library.dli_fname, RTLD_NOW), (kernel_names.at(stub) + "_on_cpu").c_str());
    reinterpret_cast<void (*)(void**, unsigned)>(twin)(parameters, grid.x * block.x);
    const auto keep_busy = [] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
    if (stream != nullptr) {
        fake::enqueue_apart(keep_busy);
    } else {
        keep_busy();
    }
    return 0;
}

int __cudaLaunchKernel(const void* stub, fake::Extent grid, fake::Extent block, void** parameters,
                       std::size_t shared_bytes, void* stream) {
    return cudaLaunchKernel(stub, grid, block, parameters, shared_bytes, stream);
}

int cudaStreamCreateWithFlags(void** stream, unsigned /*flags*/) {
    *stream = &pushed;
    return 0;
}

int cudaGetLastError() { return std::exchange(last_error, 0); }
const char* cudaGetErrorString(int /*code*/) { return "invalid configuration argument"; }
}
