// CUDA through the driver API and NVRTC, and HIP through the module API and hipRTC.
#include "agent/backends/cuda_hip/driver/amd_addresses.hpp"
#include "agent/backends/cuda_hip/driver/gpu_api.hpp"
#include "agent/backends/cuda_hip/gpu.hpp"
#include "agent/backends/description.hpp"
#include "agent/backends/tools.hpp"
#include "system/processes/environment.hpp"
#include "system/shared_library.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {

namespace {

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

/// Those of the programs that are on the PATH, and then in the vendor's folder, which the first of
/// `variables` that is set names.
std::vector<std::string> programs_among(const std::vector<std::string>& names,
                                        const Environment& environment,
                                        const std::vector<std::string>& variables,
                                        std::string folder) {
    const auto set = std::ranges::find_if(
        variables, [&](const std::string& name) { return !variable(environment, name).empty(); });
    folder = set == variables.end() ? folder : variable(environment, *set);
    std::vector<std::string> found;
    for (const std::string& start : {std::string(), folder + "/bin/"}) {
        for (const std::string& name : names) {
            if (const auto program = find_program(start + name, environment)) {
                found.push_back(*program);
            }
        }
    }
    return found;
}

/// The word after the phrase. Empty if it is not there.
std::string word_after(const std::string& text, std::string_view phrase) {
    const std::size_t at = text.find(phrase);
    const std::string rest = at == std::string::npos ? "" : text.substr(at + phrase.size());
    return rest.substr(0, rest.find_first_of(" \r\n"));
}

template <Backend Which>
class GpuRuntime : public DeviceRuntime {
public:
    [[nodiscard]] std::vector<platform::DeviceInfo> list_devices() const override {
        const GpuApi api(Which);
        std::vector<platform::DeviceInfo> devices = api.devices();
        for (platform::DeviceInfo& device : devices) {
            // A driver loads no code from a later major version.
            describe_gpu_compiler(device, api.driver_major());
        }
        return devices;
    }
    [[nodiscard]] DeviceCode compile(const CompileRequest& request) const override {
        return compile_for_gpu(request);
    }
    [[nodiscard]] std::unique_ptr<Device> open(const platform::DeviceInfo& device) const override {
        return open_gpu(device);
    }
    [[nodiscard]] std::optional<Recipe> tools() const override {
        return device_tools(gpu_dialect, {"crosstune_delay"});
    }
};

class Cuda : public GpuRuntime<Backend::cuda> {
public:
    [[nodiscard]] std::string remedy(const std::string& reasons) const override {
        if (reasons.find("libnvrtc") != std::string::npos) {
            return "install the CUDA Toolkit, 12 or later and no newer than the driver, and load "
                   "its module or set CUDA_HOME";
        }
        return reasons.find("libcuda.so") != std::string::npos
                   ? "use a node with an NVIDIA GPU and its driver"
                   : "check nvidia-smi, CUDA_VISIBLE_DEVICES, and that the allocation grants a GPU";
    }

    [[nodiscard]] DeviceCompilerTraits compiler() const override {
        return {.name = "nvrtc",
                .needs_device = false,
                .reads_cpath = false,
                .headers = stand_in_headers(Backend::cuda),
                .vendor_name = "nvcc",
                .vendor_remedy = "load the CUDA Toolkit's module or set CUDA_HOME"};
    }

    [[nodiscard]] std::vector<std::string>
    vendor_programs(const platform::LocalPlatform& local) const override {
        return programs_among({"nvcc"}, local.environment, {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"},
                              cuda_folder().parent_path());
    }

    [[nodiscard]] std::optional<std::string>
    vendor_version(const std::string& printed, const platform::DeviceInfo& device) const override {
        const auto major_of = [](const std::string& version) {
            return parse_integer(version.substr(0, version.find('.'))).value_or(INT64_MAX);
        };
        const std::string version = word_after(printed, ", V");
        return version.empty() || major_of(version) > major_of(word_after(device.driver, "CUDA "))
                   ? std::nullopt
                   : std::optional(version);
    }

    /// NVRTC always optimises, and knows no flag for it.
    [[nodiscard]] std::optional<std::string> compiler_flag(const std::string& flag) const override {
        return flag == "-O3" || flag == "-O2" ? std::nullopt : std::optional(flag);
    }

    void hide_other_devices(platform::LocalPlatform& local,
                            std::size_t /*ordinal*/) const override {
        local.environment["CUDA_VISIBLE_DEVICES"] = local.device->id;
    }

    [[nodiscard]] bool has_cuda_context() const override { return true; }
};

class Hip : public GpuRuntime<Backend::hip> {
public:
    [[nodiscard]] std::string remedy(const std::string& reasons) const override {
        return reasons.find("lib") != std::string::npos
                   ? "install ROCm 5 or later (libamdhip64), and load its module or set ROCM_PATH"
                   : "use a node with an AMD GPU; there, check rocminfo, ROCR_VISIBLE_DEVICES, "
                     "HIP_VISIBLE_DEVICES, and that you may open /dev/kfd";
    }

    [[nodiscard]] DeviceCompilerTraits compiler() const override {
        return {.name = "hiprtc",
                .needs_device = false,
                .reads_cpath = true,
                .headers = stand_in_headers(Backend::hip),
                .vendor_name = "hipcc",
                .vendor_remedy = "load ROCm's module or set ROCM_PATH"};
    }

    [[nodiscard]] std::vector<std::string>
    vendor_programs(const platform::LocalPlatform& local) const override {
        return programs_among({"hipcc", "amdclang++"}, local.environment, {"ROCM_PATH"},
                              rocm_folder().parent_path());
    }

    [[nodiscard]] std::optional<std::string>
    vendor_version(const std::string& printed,
                   const platform::DeviceInfo& /*device*/) const override {
        const std::string version = word_after(printed, "version: ");
        return version.empty() ? word_after(printed, "clang version ") : version;
    }

    [[nodiscard]] std::optional<std::string> compiler_flag(const std::string& flag) const override {
        return flag.ends_with("-use_fast_math") ? "-ffast-math" : flag;
    }

    void hide_other_devices(platform::LocalPlatform& local, std::size_t ordinal) const override {
        // Places in the list mean nothing outside a launcher that sets these variables itself.
        if (local.launcher.empty()) {
            local.environment["ROCR_VISIBLE_DEVICES"] =
                rocr_name_of(ordinal, local.environment, Backend::hip);
            for (const char* name : hip_visibility_variables) {
                local.environment.erase(name);
            }
        }
    }
};

} // namespace

template <>
std::unique_ptr<DeviceRuntime> make_runtime<Backend::cuda>() {
    return std::make_unique<Cuda>();
}

template <>
std::unique_ptr<DeviceRuntime> make_runtime<Backend::hip>() {
    return std::make_unique<Hip>();
}

platform::LocalPlatform platform_for_architecture(const platform::Node& node,
                                                  const std::string& architecture) {
    if (!architecture.starts_with("sm_") && !architecture.starts_with("gfx")) {
        throw InputError(fmt::format(
            R"(the architecture "{}" is neither NVIDIA's, as sm_90 is, nor AMD's, as gfx90a is)",
            architecture));
    }
    const platform::PlatformConfig config{
        .name = architecture, .backend = architecture[0] == 's' ? Backend::cuda : Backend::hip};
    platform::LocalPlatform local = surroundings_of(node, config);
    local.device = platform::DeviceInfo{.backend = config.backend,
                                        .name = architecture,
                                        .architecture = architecture,
                                        .memory_bytes = node.memory_bytes};
    return described(local, node, config);
}

std::optional<std::string> usual_architecture(Language language) {
    if (!runs_on(language, Backend::cuda)) {
        return std::nullopt;
    }
    return traits_of(language).usual_backend == Backend::hip ? "gfx90a" : "sm_90";
}

std::string as_device_code(Backend backend, const std::string& code) {
    return backend != Backend::hip ? code
                                   : "#pragma clang force_cuda_host_device begin\n" + code +
                                         "\n#pragma clang force_cuda_host_device end\n";
}

std::int64_t least_resident(Backend backend, std::int64_t threads, std::int64_t blocks) {
    // HIP counts the wavefronts on each of a compute unit's four parts, where CUDA counts blocks.
    return backend == Backend::hip ? (blocks * ((threads + 63) / 64) + 3) / 4 : blocks;
}

} // namespace crosstune::backends
