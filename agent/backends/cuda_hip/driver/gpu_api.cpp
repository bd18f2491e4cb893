#include "agent/backends/cuda_hip/driver/gpu_api.hpp"

#include "agent/backends/cuda_hip/driver/amd_addresses.hpp"

#include <fmt/core.h>

namespace crosstune::backends {
namespace {

std::vector<std::string> driver_names(Backend backend) {
    if (backend == Backend::cuda) {
        return {"libcuda.so.1"};
    }
    return {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
}

SharedLibrary load_driver(Backend backend) {
    return backend == Backend::cuda ? SharedLibrary(driver_names(backend))
                                    : SharedLibrary(driver_names(backend), {rocm_folder()});
}

constexpr int no_device = 100;
/// What HIP gives in its place when it starts.
constexpr int invalid_device = 101;

} // namespace

std::optional<SharedLibrary> loaded_driver(Backend backend) {
    return SharedLibrary::loaded(driver_names(backend));
}

std::string uuid_text(const std::array<unsigned char, 16>& bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        text += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    }
    return text;
}

/// The arguments' types make the prototype.
template <class... Arguments>
void GpuApi::require(const char* cuda, const char* hip, Arguments... arguments) const {
    int (*function)(Arguments...) = either(cuda, hip);
    check(function(arguments...), is_cuda() ? cuda : hip);
}

GpuApi::GpuApi(Backend backend) : GpuApi(backend, load_driver(backend)) {}

GpuApi::GpuApi(Backend backend, const SharedLibrary& driver) : backend_(backend), library_(driver) {
    int (*start)(unsigned) = either("cuInit", "hipInit");
    const int code = start(0);
    if (code == no_device || code == invalid_device) {
        throw Error("no device is visible");
    }
    check(code, "starting the driver");
}

std::string GpuApi::explain(int code) const {
    const char* text = nullptr;
    if (is_cuda()) {
        int (*error_string)(int, const char**) = library_["cuGetErrorString"];
        error_string(code, &text);
    } else {
        const char* (*error_string)(int) = library_["hipGetErrorString"];
        text = error_string(code);
    }
    return fmt::format("{} (code {})", text != nullptr ? text : "unknown error", code);
}

void GpuApi::check(int code, const char* doing) const {
    if (code != 0) {
        throw Error(fmt::format("{}: {}: {}", to_text(backend_), doing, explain(code)));
    }
}

int GpuApi::driver_version() const {
    int version = 0;
    require("cuDriverGetVersion", "hipRuntimeGetVersion", &version);
    return version;
}

int GpuApi::driver_major() const { return driver_version() / (is_cuda() ? 1000 : 10'000'000); }

int GpuApi::device_at(int ordinal) const {
    int device = 0;
    require("cuDeviceGet", "hipDeviceGet", &device, ordinal);
    return device;
}

int GpuApi::attribute(int device, int cuda, int hip) const {
    int value = 0;
    require("cuDeviceGetAttribute", "hipDeviceGetAttribute", &value, is_cuda() ? cuda : hip,
            device);
    return value;
}

void GpuApi::identify_nvidia(int device, platform::DeviceInfo& info) const {
    std::array<unsigned char, 16> uuid{};
    require("cuDeviceGetUuid_v2", "", uuid.data(), device);
    info.id = (info.name.find(" MIG ") == std::string::npos ? "GPU-" : "MIG-") + uuid_text(uuid);
    info.architecture = fmt::format("sm_{}{}", attribute(device, 75, 0), attribute(device, 76, 0));
    info.reports_last_cache = true;
    constexpr int exclusive_process = 3;
    info.is_exclusive = attribute(device, 20, 0) == exclusive_process;
    info.driver = fmt::format("CUDA {}.{}", driver_major(), driver_version() % 1000 / 10);
}

void GpuApi::identify_amd(int ordinal, platform::DeviceInfo& info) const {
    std::array<char, 64> bus{};
    require("", "hipDeviceGetPCIBusId", bus.data(), static_cast<int>(bus.size()), ordinal);
    info.id = bus.data();
    // The layout of this struct changes between releases. The name comes first in all of them.
    constexpr std::size_t name_bytes = 256;
    std::string properties(16384, '\0');
    require("", "hipGetDeviceProperties", properties.data(), ordinal);
    const std::size_t at = properties.find("gfx", name_bytes);
    if (at == std::string::npos) {
        throw Error("hip: the runtime does not name the architecture of " + info.name);
    }
    info.architecture = properties.substr(at, properties.find('\0', at) - at);
    info.driver = fmt::format("HIP {}.{}", driver_major(), driver_version() / 100'000 % 100);
    info.compiler_major = driver_major();
    info.limits.threads_along = UINT32_MAX;
}

platform::DeviceInfo GpuApi::describe(int ordinal) const {
    const int device = device_at(ordinal);
    std::array<char, 256> name{};
    require("cuDeviceGetName", "hipDeviceGetName", name.data(), static_cast<int>(name.size() - 1),
            device);
    std::size_t memory_bytes = 0;
    require("cuDeviceTotalMem_v2", "hipDeviceTotalMem", &memory_bytes, device);
    // The numbers are those of CUdevice_attribute and hipDeviceAttribute_t.
    platform::DeviceInfo info{.backend = backend_,
                              .name = name.data(),
                              .units = attribute(device, 16, 63),
                              .memory_bytes = static_cast<std::int64_t>(memory_bytes),
                              .cache_bytes = attribute(device, 38, 19)};
    info.limits.threads = attribute(device, 1, 56);
    info.limits.shared_bytes = attribute(device, 97, 74);
    for (int d = 0; d < 3; ++d) {
        info.limits.block[d] = attribute(device, 2 + d, 26 + d);
        info.limits.grid[d] = attribute(device, 5 + d, 29 + d);
    }
    if (is_cuda()) {
        identify_nvidia(device, info);
    } else {
        identify_amd(ordinal, info);
    }
    info.name = info.name.empty() ? info.architecture : info.name;
    return info;
}

std::vector<platform::DeviceInfo> GpuApi::devices() const {
    int count = 0;
    require("cuDeviceGetCount", "hipGetDeviceCount", &count);
    std::vector<platform::DeviceInfo> found;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        found.push_back(describe(ordinal));
    }
    if (!is_cuda()) {
        std::vector<platform::DeviceInfo*> each;
        for (platform::DeviceInfo& device : found) {
            each.push_back(&device);
        }
        complete_amd_addresses(each);
    }
    return found;
}

void GpuApi::make_current(int ordinal) const {
    if (!is_cuda()) {
        require("", "hipSetDevice", ordinal);
        return;
    }
    void* context = nullptr;
    require("cuDevicePrimaryCtxRetain", "", &context, device_at(ordinal));
    require("cuCtxSetCurrent", "", context);
}

void* GpuApi::current_context() const {
    void* context = nullptr;
    require("cuCtxGetCurrent", "", &context);
    return context;
}

void GpuApi::synchronize() const { check(wait_for_all(), "waiting for the device"); }

int GpuApi::wait_for_all() const {
    int (*wait)() = either("cuCtxSynchronize", "hipDeviceSynchronize");
    return wait();
}

bool GpuApi::is_capturing(void* stream) const {
    int (*ask)(void*, int*) = either("cuStreamIsCapturing", "hipStreamIsCapturing");
    constexpr int another_stream_captures = 906;
    int status = 0;
    return ask(stream, &status) == another_stream_captures || status != 0;
}

int GpuApi::allow_shared_bytes(void* function, int bytes) const {
    constexpr int max_dynamic_shared_size_bytes = 8;
    if (!is_cuda()) {
        return 0;
    }
    int (*set_attribute)(void*, int, int) = library_["cuFuncSetAttribute"];
    return set_attribute(function, max_dynamic_shared_size_bytes, bytes);
}

} // namespace crosstune::backends
