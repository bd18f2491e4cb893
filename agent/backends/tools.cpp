#include "agent/languages/recipes.hpp"

namespace crosstune {
namespace {

/// A bijection of the word for each position, so one changed word always changes the sum.
constexpr const char* mixing = R"(
DEVICE unsigned long crosstune_mix(unsigned long word, unsigned long position) {
    word += position * 0x9E3779B97F4A7C15UL;
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9UL;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EBUL;
    return word ^ (word >> 31);
}
)";

/// Each block takes a contiguous part, and each of its threads leaves one sum.
constexpr const char* hashing = R"(
KERNEL void crosstune_hash(GLOBAL const unsigned long* words, unsigned long count,
                           GLOBAL unsigned long* sums) {
    const unsigned long part = count / BLOCKS + 1;
    const unsigned long end = (BLOCK + 1) * part < count ? (BLOCK + 1) * part : count;
    unsigned long sum = 0;
    for (unsigned long i = BLOCK * part + THREAD; i < end; i += THREADS) {
        sum += crosstune_mix(words[i], i);
    }
    sums[BLOCK * THREADS + THREAD] = sum;
}
)";

constexpr const char* gpu_dialect = R"(
#define DEVICE __device__ inline
#define KERNEL extern "C" __global__
#define GLOBAL
#define BLOCK blockIdx.x
#define BLOCKS gridDim.x
#define THREAD threadIdx.x
#define THREADS blockDim.x
KERNEL void crosstune_delay(long cycles) {
    // The count ends it on cards whose clock cannot be relied on.
    const long start = clock64();
    for (long turns = 0; turns < cycles && clock64() - start < cycles; ++turns) {
    }
}
)";

constexpr const char* opencl_dialect = R"(
#define DEVICE
#define KERNEL __kernel
#define GLOBAL __global
#define BLOCK get_group_id(0)
#define BLOCKS get_num_groups(0)
#define THREAD get_local_id(0)
#define THREADS get_local_size(0)
)";

/// The worker finds OpenMP's own functions through this library too.
constexpr const char* target_hashing = R"(
#pragma omp end declare target
extern "C" __attribute__((visibility("default")))
unsigned long crosstune_hash(const unsigned long* words, unsigned long count) {
    unsigned long sum = 0;
#pragma omp target teams distribute parallel for is_device_ptr(words) map(tofrom : sum) reduction(+ : sum)
    for (unsigned long i = 0; i < count; ++i) {
        sum += crosstune_mix(words[i], i);
    }
    return sum;
}
)";

Recipe device_tools(const char* dialect, std::vector<std::string> entries) {
    return {.units = {Unit{.kind = Unit::Kind::device,
                           .body = std::string(dialect) + mixing + hashing}},
            .entries = std::move(entries)};
}

} // namespace

std::optional<Recipe> tools_recipe(Backend backend) {
    switch (backend) {
    case Backend::cuda:
    case Backend::hip: return device_tools(gpu_dialect, {"crosstune_hash", "crosstune_delay"});
    case Backend::opencl: return device_tools(opencl_dialect, {"crosstune_hash"});
    case Backend::openmp_target:
        return Recipe{.units = {Unit{.body = std::string("#define DEVICE static inline\n"
                                                         "#pragma omp declare target") +
                                             mixing + target_hashing}}};
    default: return std::nullopt;
    }
}

} // namespace crosstune
