#include "agent/backends/opencl/opencl_api.hpp"

#include "agent/backends/cuda_hip/driver/amd_addresses.hpp"
#include "agent/backends/cuda_hip/driver/gpu_api.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {
namespace {

enum Property : std::uint16_t {
    platform_name = 0x0902,
    device_type = 0x1000,
    max_compute_units = 0x1002,
    max_work_group_size = 0x1004,
    max_work_item_sizes = 0x1005,
    global_mem_cache_size = 0x101E,
    global_mem_size = 0x101F,
    local_mem_size = 0x1023,
    compiler_available = 0x1028,
    name_of_device = 0x102B,
    driver_version = 0x102D,
    device_extensions = 0x1030,
    device_uuid = 0x106A,
    amd_max_work_group_size = 0x4031,
    amd_topology = 0x4037,
};

constexpr std::uint64_t cpu_type = 2;
constexpr std::uint64_t all_types = 0xFFFFFFFF;

/// Calls a function that lists objects. It fails where there are none.
template <class List, class... Arguments>
std::vector<void*> listed(List* function, Arguments... arguments) {
    unsigned count = 0;
    std::vector<void*> objects(function(arguments..., 0, nullptr, &count) == 0 ? count : 0);
    if (!objects.empty()) {
        OpenClApi::check(function(arguments..., count, objects.data(), nullptr), "listing devices");
    }
    return objects;
}

/// OpenCL does not tell, but NVIDIA's is part of the driver that does.
bool is_exclusive_card(const std::string& id) {
    try {
        return std::ranges::any_of(
            GpuApi(Backend::cuda).devices(),
            [&](const platform::DeviceInfo& card) { return card.id == id && card.is_exclusive; });
    } catch (const Error&) {
        return false;
    }
}

} // namespace

void OpenClApi::check(int code, const char* doing) {
    if (code != 0) {
        throw Error(fmt::format("opencl: {}: error {}", doing, code));
    }
}

platform::DeviceInfo OpenClApi::describe(void* platform, void* device) const {
    Info* of_platform = library_["clGetPlatformInfo"];
    Info* of_device = library_["clGetDeviceInfo"];
    const auto text = [&](Property name) {
        return trim(info<std::string>(of_device, device, name));
    };
    const auto number = [&](Property name) { return info<std::int64_t>(of_device, device, name); };
    const std::string version = text(driver_version);
    platform::DeviceInfo found{
        .backend = Backend::opencl,
        .name = text(name_of_device),
        .architecture = info<std::string>(of_platform, platform, platform_name),
        .driver = version,
        .compiler_major = static_cast<int>(parse_integer(split(version, '.')[0]).value_or(0)),
        .compiler_version = version,
        .is_cpu = (number(device_type) & cpu_type) != 0,
        .units = info<int>(of_device, device, max_compute_units),
        .memory_bytes = number(global_mem_size),
        .cache_bytes = number(global_mem_cache_size)};
    const auto block = info<std::array<std::int64_t, 8>>(of_device, device, max_work_item_sizes);
    found.limits.threads = number(max_work_group_size);
    found.limits.block.assign(block.begin(), block.begin() + 3);
    found.limits.grid.assign(3, INT32_MAX);
    found.limits.shared_bytes = number(local_mem_size);
    // With these ids, a card that is a CUDA or HIP device too gets one lock.
    const std::vector<std::string> extensions = split(text(device_extensions), ' ');
    if (!found.is_cpu && contains(extensions, "cl_amd_device_attribute_query")) {
        // It ends with the PCI bus, device and function.
        const auto topology = info<std::array<unsigned char, 24>>(of_device, device, amd_topology);
        found.id = fmt::format("0000:{:02x}:{:02x}.{}", topology[21], topology[22], topology[23]);
        // The standard property has AMD's preferred size. Old drivers lack this one.
        std::int64_t most = 0;
        of_device(device, amd_max_work_group_size, sizeof(most), &most, nullptr);
        found.limits.threads = std::max(found.limits.threads, most);
    } else if (contains(extensions, "cl_khr_device_uuid")) {
        found.id =
            "GPU-" + uuid_text(info<std::array<unsigned char, 16>>(of_device, device, device_uuid));
        found.is_exclusive = !found.is_cpu && is_exclusive_card(found.id);
    }
    return found;
}

std::vector<std::pair<void*, platform::DeviceInfo>> OpenClApi::devices() const {
    int (*list_platforms)(unsigned, void**, unsigned*) = library_["clGetPlatformIDs"];
    int (*list_devices)(void*, std::uint64_t, unsigned, void**, unsigned*) =
        library_["clGetDeviceIDs"];
    Info* of_device = library_["clGetDeviceInfo"];
    std::vector<std::pair<void*, platform::DeviceInfo>> found;
    for (void* platform : listed(list_platforms)) {
        const std::size_t first = found.size();
        int ordinal = 0;
        for (void* device : listed(list_devices, platform, all_types)) {
            if (info<unsigned>(of_device, device, compiler_available) != 0) {
                platform::DeviceInfo& added =
                    found.emplace_back(device, describe(platform, device)).second;
                added.id =
                    added.id.empty() ? fmt::format("{} {}", added.name, ordinal++) : added.id;
            }
        }
        std::vector<platform::DeviceInfo*> of_amd;
        for (std::size_t i = first; i < found.size(); ++i) {
            if (found[i].second.id.starts_with("0000:")) {
                of_amd.push_back(&found[i].second);
            }
        }
        complete_amd_addresses(of_amd);
    }
    return found;
}

OpenClApi::Context OpenClApi::open(const platform::DeviceInfo& wanted) const {
    void* (*create)(const void*, unsigned, void* const*, void*, void*, int*) =
        library_["clCreateContext"];
    for (const auto& [device, found] : devices()) {
        if (found.id == wanted.id && found.architecture == wanted.architecture) {
            return {device,
                    make(create, "clReleaseContext", nullptr, 1, &device, nullptr, nullptr)};
        }
    }
    throw Error(fmt::format("the OpenCL device {} is no longer visible", wanted.name));
}

} // namespace crosstune::backends
