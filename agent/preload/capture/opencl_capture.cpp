#include "agent/preload/capture/capture.hpp"
#include "agent/preload/opencl_calls.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace crosstune::preload {
namespace {

using opencl::Handle;

auto& known_buffers = *new std::set<Handle>;
auto& kernel_arguments = *new std::map<Handle, std::map<unsigned, CapturedArgument>>;

Handle noted_buffer(Handle buffer) {
    const std::scoped_lock lock(capture_mutex);
    known_buffers.insert(buffer);
    return buffer;
}

std::string buffer_bytes(Handle queue, Handle buffer, const void* caller) {
    static constinit RuntimeFunction<int(Handle, Handle, unsigned, std::size_t, std::size_t, void*,
                                         unsigned, const Handle*, Handle*)>
        read("clEnqueueReadBuffer");
    std::string bytes(
        opencl::value_of<std::size_t>("clGetMemObjectInfo", caller, buffer, opencl::memory_size),
        '\0');
    return read.from(caller)(queue, buffer, 1, 0, bytes.size(), bytes.data(), 0, nullptr,
                             nullptr) == 0
               ? bytes
               : "";
}

/// One on each line.
std::string split_options(const std::string& options) {
    std::string lines;
    bool is_quoted = false;
    for (const char letter : options) {
        is_quoted = is_quoted != (letter == '"');
        lines += letter == '"' ? "" : std::string(1, letter == ' ' && !is_quoted ? '\n' : letter);
    }
    return lines;
}

} // namespace

CROSSTUNE_STAND_IN Handle clCreateBuffer(Handle context, std::uint64_t flags, std::size_t size,
                                         void* data, int* status) {
    CROSSTUNE_REAL(clCreateBuffer);
    return noted_buffer(real.from(CROSSTUNE_CALLER)(context, flags, size, data, status));
}

CROSSTUNE_STAND_IN Handle clCreateSubBuffer(Handle buffer, std::uint64_t flags, unsigned kind,
                                            const void* part, int* status) {
    CROSSTUNE_REAL(clCreateSubBuffer);
    return noted_buffer(real.from(CROSSTUNE_CALLER)(buffer, flags, kind, part, status));
}

CROSSTUNE_STAND_IN int clSetKernelArg(Handle kernel, unsigned position, std::size_t size,
                                      const void* value) {
    CROSSTUNE_REAL(clSetKernelArg);
    const int status = real.from(CROSSTUNE_CALLER)(kernel, position, size, value);
    const std::scoped_lock lock(capture_mutex);
    if (status == 0) {
        kernel_arguments[kernel][position] =
            value == nullptr ? CapturedArgument{.local_bytes = size}
                             : CapturedArgument{std::string(static_cast<const char*>(value), size)};
    }
    return status;
}

CROSSTUNE_STAND_IN int clReleaseKernel(Handle kernel) {
    CROSSTUNE_REAL(clReleaseKernel);
    constexpr unsigned reference_count = 0x1192;
    const std::scoped_lock lock(capture_mutex);
    if (opencl::value_of<unsigned>("clGetKernelInfo", CROSSTUNE_CALLER, kernel, reference_count) ==
        1) {
        kernel_arguments.erase(kernel);
    }
    return real.from(CROSSTUNE_CALLER)(kernel);
}

CROSSTUNE_STAND_IN int clEnqueueNDRangeKernel(Handle queue, Handle kernel, unsigned axes,
                                              const std::size_t* offsets, const std::size_t* global,
                                              const std::size_t* local, unsigned count,
                                              const Handle* awaited, Handle* event) {
    CROSSTUNE_REAL(clEnqueueNDRangeKernel);
    static constinit RuntimeFunction<int(Handle)> finish("clFinish");
    static constinit RuntimeFunction<int(unsigned, const Handle*)> wait("clWaitForEvents");
    const void* caller = CROSSTUNE_CALLER;
    const auto launch = [&] {
        return real.from(caller)(queue, kernel, axes, offsets, global, local, count, awaited,
                                 event);
    };
    const std::scoped_lock lock(capture_mutex);
    const std::string name =
        opencl::text_of("clGetKernelInfo", caller, kernel, opencl::kernel_name);
    if (name != wanted_kernel() || axes < 1 || axes > 3 || global == nullptr) {
        note_other_kernel(name);
        return launch();
    }
    const opencl::KernelSource found = opencl::source_of(queue, kernel, caller);
    CapturedLaunch captured{
        .facts = {{"language", "opencl"},
                  {"entry", name},
                  {"source", found.source},
                  {"options", split_options(found.options)}},
        .axes = axes,
        .run = [&] { return launch() == 0 && finish.from(caller)(queue) == 0; }};
    std::copy_n(global, axes, captured.global.begin());
    std::copy_n(local, local == nullptr ? 0 : axes, captured.local.begin());
    if (found.source.empty()) {
        captured.fault = "its program came as a binary, with no source";
    } else if (offsets != nullptr && std::count(offsets, offsets + axes, 0) < axes) {
        captured.fault = "it is launched with an offset, which a kernel.json cannot say";
    }
    for (const auto& [position, argument] : kernel_arguments[kernel]) {
        CapturedArgument& own = captured.arguments.emplace_back(argument);
        Handle buffer = nullptr;
        std::memcpy(static_cast<void*>(&buffer), own.value.data(),
                    own.value.size() == sizeof(buffer) ? sizeof(buffer) : 0);
        if (buffer != nullptr && known_buffers.contains(buffer)) {
            own.array = buffer;
            own.read = [=] { return buffer_bytes(queue, buffer, caller); };
        }
    }
    if (count > 0) {
        wait.from(caller)(count, awaited);
    }
    finish.from(caller)(queue);
    write_capture(captured);
}

} // namespace crosstune::preload
