// The part of OpenCL 1.2 that is used, so that no header of its own is needed to build.
#pragma once

#include "agent/platform/device_info.hpp"
#include "system/shared_library.hpp"

#include <memory>

namespace crosstune::backends {

class OpenClApi {
    SharedLibrary library_{{"libOpenCL.so.1"}};

public:
    using Handle = std::shared_ptr<void>;
    using Size = std::size_t;

    /// Throws Error unless the code is 0.
    static void check(int code, const char* doing);

    /// Each with its `cl_device_id`.
    [[nodiscard]] std::vector<std::pair<void*, platform::DeviceInfo>> devices() const;

    struct Context {
        void* device = nullptr;
        Handle handle;
    };
    /// Throws Error if the device is gone.
    [[nodiscard]] Context open(const platform::DeviceInfo& wanted) const;

    /// Calls a function that makes an object and takes a pointer to the error code last.
    template <class Make, class... Arguments>
    Handle make(Make* function, const char* release, Arguments... arguments) const {
        int code = 0;
        void* object = function(arguments..., &code);
        check(code, "making an object");
        int (*deleter)(void*) = library_[release];
        return {object, deleter};
    }

    /// Calls a `clGet...Info` function, whose last three parameters are always the same.
    template <class Value, class Get, class... Arguments>
    static Value info(Get* function, Arguments... arguments) {
        Value value{};
        if constexpr (std::is_same_v<Value, std::string>) {
            Size size = 0;
            check(function(arguments..., 0, nullptr, &size), "asking for a size");
            value.resize(size);
            check(function(arguments..., size, value.data(), nullptr), "asking for a text");
            std::erase(value, '\0');
        } else {
            check(function(arguments..., sizeof(value), &value, nullptr), "asking for a value");
        }
        return value;
    }

    using Info = int(void* object, unsigned name, Size, void* value, Size* size);
    using InfoOnDevice = int(void* object, void* device, unsigned name, Size, void*, Size*);
    using Transfer = int(void* queue, void* buffer, unsigned blocking, Size offset, Size bytes,
                         void* host, unsigned waits, void* const* events, void** event);

    // clang-format off
    void* (*create_queue)(void* context, void* device, std::uint64_t properties, int*) = library_["clCreateCommandQueue"];
    void* (*create_buffer)(void* context, std::uint64_t flags, Size, void* host, int*) = library_["clCreateBuffer"];
    void* (*create_part)(void* buffer, std::uint64_t flags, unsigned kind, const void* region, int*) = library_["clCreateSubBuffer"];
    void* (*create_image)(void* context, std::uint64_t flags, const void* format, const void* description, const void* host, int*) = library_["clCreateImage"];
    Transfer* write = library_["clEnqueueWriteBuffer"];
    Transfer* read = library_["clEnqueueReadBuffer"];
    int (*copy)(void* queue, void* from, void* to, Size, Size, Size bytes, unsigned, void* const*, void**) = library_["clEnqueueCopyBuffer"];

    void* (*from_source)(void* context, unsigned count, const char** texts, const Size* lengths, int*) = library_["clCreateProgramWithSource"];
    void* (*from_binary)(void* context, unsigned count, void* const* devices, const Size* lengths, const char** images, int* statuses, int*) = library_["clCreateProgramWithBinary"];
    int (*build)(void* program, unsigned count, void* const* devices, const char* options, void* notify, void*) = library_["clBuildProgram"];
    Info* program_info = library_["clGetProgramInfo"];
    InfoOnDevice* build_info = library_["clGetProgramBuildInfo"];

    void* (*create_kernel)(void* program, const char* name, int*) = library_["clCreateKernel"];
    Info* kernel_info = library_["clGetKernelInfo"];
    InfoOnDevice* group_info = library_["clGetKernelWorkGroupInfo"];
    int (*set_argument)(void* kernel, unsigned position, Size, const void* value) = library_["clSetKernelArg"];
    int (*launch)(void* queue, void* kernel, unsigned axes, const Size* offset, const Size* global, const Size* local, unsigned, void* const*, void** event) = library_["clEnqueueNDRangeKernel"];

    int (*finish)(void* queue) = library_["clFinish"];
    Info* event_info = library_["clGetEventInfo"];
    Info* event_time = library_["clGetEventProfilingInfo"];
    int (*release_event)(void* event) = library_["clReleaseEvent"];
    // clang-format on

    enum Name : std::uint16_t {
        program_binary_sizes = 0x1165,
        program_binaries = 0x1166,
        program_build_log = 0x1183,
        kernel_num_args = 0x1191,
        kernel_work_group_size = 0x11B0,
        kernel_local_mem_size = 0x11B2,
        event_execution_status = 0x11D3,
        buffer_region = 0x1220,
        command_start = 0x1282,
        command_end = 0x1283,
    };

private:
    [[nodiscard]] platform::DeviceInfo describe(void* platform, void* device) const;
};

} // namespace crosstune::backends
