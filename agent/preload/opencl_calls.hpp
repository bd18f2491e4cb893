// The few functions and numbers of OpenCL that the preloaded libraries use.
#pragma once

#include "agent/preload/loaded_code.hpp"

#include <vector>

namespace crosstune::preload::opencl {

using Handle = void*;

inline constexpr unsigned queue_device = 0x1091;
inline constexpr unsigned device_name = 0x102B;
inline constexpr unsigned memory_size = 0x1102;
inline constexpr unsigned program_source = 0x1164;
inline constexpr unsigned program_build_options = 0x1182;
inline constexpr unsigned kernel_name = 0x1190;
inline constexpr unsigned kernel_program = 0x1194;
inline constexpr unsigned kernel_group_size = 0x11B0;
inline constexpr unsigned kernel_required_size = 0x11B1;
inline constexpr unsigned kernel_local_bytes = 0x11B2;

/// Calls one of the `clGet...Info` functions, whose first arguments are `subject`. Empty if it
/// fails.
template <class... Subject>
std::string bytes_of(const char* function, const void* caller, Subject... subject) {
    auto* get = reinterpret_cast<int (*)(Subject..., std::size_t, void*, std::size_t*)>(
        find_function(function, caller).address);
    std::size_t size = 0;
    if (get == nullptr || get(subject..., 0, nullptr, &size) != 0) {
        return {};
    }
    std::string bytes(size, '\0');
    return get(subject..., size, bytes.data(), nullptr) == 0 ? bytes : "";
}

template <class... Subject>
std::string text_of(const char* function, const void* caller, Subject... subject) {
    const std::string bytes = bytes_of(function, caller, subject...);
    return bytes.substr(0, bytes.find('\0'));
}

template <class Value, class... Subject>
Value value_of(const char* function, const void* caller, Subject... subject) {
    Value value{};
    bytes_of(function, caller, subject...).copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
}

struct KernelSource {
    Handle device = nullptr;
    std::string name;
    /// Empty if the program came as a binary.
    std::string source;
    std::string options;
};

inline KernelSource source_of(Handle queue, Handle kernel, const void* caller) {
    auto* device = value_of<Handle>("clGetCommandQueueInfo", caller, queue, queue_device);
    auto* program = value_of<Handle>("clGetKernelInfo", caller, kernel, kernel_program);
    return {device, text_of("clGetKernelInfo", caller, kernel, kernel_name),
            text_of("clGetProgramInfo", caller, program, program_source),
            text_of("clGetProgramBuildInfo", caller, program, device, program_build_options)};
}

} // namespace crosstune::preload::opencl
