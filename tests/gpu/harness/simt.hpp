// Runs code in the CUDA dialect on the CPU: the threads of a block, with barriers and shuffles.
// Blocks run one after another. It is light, since a kernel is compiled with it at each test.
#pragma once

#include "tests/gpu/harness/function.hpp"

struct dim3 {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;
};

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

extern dim3 threadIdx, blockIdx, blockDim, gridDim;
extern int warpSize;

namespace simt {

/// What stopped the launch, or null.
const char* run(dim3 grid, dim3 shape, void (*thread)(void** parameters), void** parameters);

[[noreturn]] void fault(const char* cause);
void barrier();
/// A lane that the block does not have gives rubbish.
unsigned long shuffle_down(unsigned long bits, int distance);
void check_mask(unsigned mask);

template <class T>
T shuffled(T value, int distance) {
    unsigned long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T));
    bits = shuffle_down(bits, distance);
    __builtin_memcpy(&value, &bits, sizeof(T));
    return value;
}

/// Calls a global function as a driver does, with a pointer to each parameter's bytes.
template <class... Parameter, class... Done>
void call(void (*function)(Parameter...), void** parameters, Done... done) {
    if constexpr (sizeof...(Done) == sizeof...(Parameter)) {
        function(*static_cast<Parameter*>(done)...);
    } else {
        call(function, parameters + 1, done..., *parameters);
    }
}

template <auto Global, class... Parameter>
Function describe(const char* name, void (* /*type*/)(Parameter...)) {
    static constexpr int bytes[]{sizeof(Parameter)..., 0};
    static constexpr int alignments[]{alignof(Parameter)..., 0};
    return {name, [](void** parameters) { call(Global, parameters); }, sizeof...(Parameter), bytes,
            alignments};
}

/// Adds it to the functions that `take_functions` returns next.
bool announce(const Function& function);

} // namespace simt

#define SIMT
#define __device__
#define __host__
#define __global__
#define __constant__
#define __shared__ thread_local
#define __launch_bounds__(...)

// The dialect has these with no header.
// NOLINTBEGIN(readability-redundant-declaration)
extern "C" {
double sqrt(double) noexcept;
float sqrtf(float) noexcept;
double fabs(double) noexcept;
float fabsf(float) noexcept;
double exp(double) noexcept;
float expf(float) noexcept;
double log(double) noexcept;
float logf(float) noexcept;
double sin(double) noexcept;
float sinf(float) noexcept;
double cos(double) noexcept;
float cosf(float) noexcept;
double pow(double, double) noexcept;
float powf(float, float) noexcept;
void* memcpy(void*, const void*, decltype(sizeof 0)) noexcept;
}
// NOLINTEND(readability-redundant-declaration)

inline void __syncthreads() { simt::barrier(); }
inline void __trap() { simt::fault("the kernel trapped"); }

/// It runs fast, so that a kernel that waits on it does not hold up a test.
inline long long clock64() {
    static long long now = 0;
    return now += 1LL << 30;
}

template <class T>
T __shfl_down(T value, int distance) {
    return simt::shuffled(value, distance);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, int distance) {
    simt::check_mask(mask);
    return simt::shuffled(value, distance);
}

using cudaTextureObject_t = const simt::Texture*;
using hipTextureObject_t = const simt::Texture*;

template <class T>
T tex1Dfetch(const simt::Texture* texture, int x) {
    if (texture->is_array || x >= texture->width) {
        simt::fault("tex1Dfetch reads linear memory");
    }
    return static_cast<const T*>(texture->data)[x];
}

template <class T>
T tex3D(const simt::Texture* texture, float x, float y, float z) {
    if (!texture->is_array) {
        simt::fault("tex3D reads an array");
    }
    const auto place = [texture](float at, int extent) {
        const int whole = static_cast<int>(at);
        return texture->wraps ? whole % extent : whole < extent ? whole : extent - 1;
    };
    const int row = place(z, texture->depth) * texture->height + place(y, texture->height);
    return static_cast<const T*>(texture->data)[row * texture->width + place(x, texture->width)];
}

template <class T>
T __ldg(const T* address) {
    if (reinterpret_cast<unsigned long>(address) % alignof(T) != 0) {
        simt::fault("misaligned address");
    }
    T value;
    __builtin_memcpy(&value, address, sizeof(T));
    return value;
}

template <class T>
    requires(!__is_same(T, long) && !__is_same(T, unsigned long))
T atomicAdd(T* total, T term) {
    const T before = *total;
    *total += term;
    return before;
}

template <class T>
T atomicCAS(T* place, T expected, T wanted) {
    const T before = *place;
    *place = before == expected ? wanted : before;
    return before;
}
