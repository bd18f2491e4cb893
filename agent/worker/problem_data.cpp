#include "agent/worker/problem_data.hpp"

#include "agent/node.hpp"
#include "tuner/kernel/npy.hpp"
#include "tuner/random.hpp"

#include <unistd.h>

#include <cmath>

namespace crosstune {
namespace {

std::vector<std::size_t> lay_out(const Kernel& kernel, const Instance& instance) {
    std::vector<std::size_t> offsets{0};
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& argument = kernel.arguments[i];
        const std::size_t bytes =
            (instance.arguments[i].elements * element_bytes(argument.type) + 63) / 64 * 64;
        offsets.push_back(offsets.back() + (is_input(argument.role) ? bytes : 0));
        offsets.push_back(offsets.back() + (is_output(argument.role) ? bytes : 0));
    }
    return offsets;
}

/// An element depends only on the array's position and its own, so every platform gets the same
/// data.
template <class T>
void fill_part(T* elements, std::int64_t begin, std::int64_t end, const Fill& fill,
               std::size_t position) {
    const std::uint64_t seed = random_at(0, position);
    for (std::int64_t i = begin; i < end; ++i) {
        // With only as many bits as the type holds, rounding cannot reach the upper bound.
        constexpr int bits = std::is_same_v<T, float> ? 24 : 53;
        const double unit = static_cast<double>(random_at(seed, i) >> (64 - bits)) / (1L << bits);
        const double value = fill.low + unit * (fill.high - fill.low);
        elements[i] = static_cast<T>(std::is_integral_v<T> ? std::floor(value) : value);
    }
}

} // namespace

ProblemData::ProblemData(const Kernel& kernel, const Instance& instance, int fd)
    : kernel_(kernel), instance_(instance), offsets_(lay_out(kernel, instance)),
      memory_(offsets_.back(), PROT_READ, fd) {
    if (::ftruncate(fd, static_cast<off_t>(offsets_.back())) != 0) {
        throw_system_error("cannot allocate the kernel's data");
    }
}

void ProblemData::fill(const std::filesystem::path& folder, const std::vector<int>& cores) {
    memory_.protect(0, offsets_.back(), PROT_READ | PROT_WRITE);
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
        const Argument& array = kernel_.arguments[i];
        if (array.expected) {
            copy_elements(parse_npy(read_file(folder / array.expected->file)), expected(i));
        }
        if (!array.fill.file.empty()) {
            copy_elements(parse_npy(read_file(folder / array.fill.file)), input(i));
        } else if (is_input(array.role) && !array.value) {
            const std::int64_t count = instance_.arguments[i].elements;
            on_each_core(cores, [&](std::size_t part) {
                const auto at = [&](std::size_t n) {
                    return static_cast<std::int64_t>(count * n / cores.size());
                };
                with_element_type(array.type, [&]<class T>(T) {
                    fill_part(reinterpret_cast<T*>(input(i)), at(part), at(part + 1), array.fill,
                              i);
                });
            });
        }
    }
}

} // namespace crosstune
