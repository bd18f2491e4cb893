// OpenCL, through the loader and whichever drivers it finds.
#include "agent/backends/runtime.hpp"
#include "agent/backends/opencl/opencl.hpp"
#include "agent/backends/opencl/opencl_api.hpp"
#include "agent/backends/tools.hpp"

namespace crosstune::backends {

namespace {

constexpr const char* opencl_dialect = R"(
#define DEVICE
#define KERNEL __kernel
#define GLOBAL __global
#define BLOCK get_group_id(0)
#define BLOCKS get_num_groups(0)
#define THREAD get_local_id(0)
#define THREADS get_local_size(0)
)";

class OpenClRuntime : public DeviceRuntime {
public:
    [[nodiscard]] std::vector<platform::DeviceInfo> list_devices() const override {
        std::vector<platform::DeviceInfo> devices;
        for (const auto& [handle, info] : OpenClApi().devices()) {
            devices.push_back(info);
        }
        return devices;
    }
    [[nodiscard]] DeviceCode compile(const CompileRequest& request) const override {
        return compile_for_opencl(request);
    }
    [[nodiscard]] std::unique_ptr<Device> open(const platform::DeviceInfo& device) const override {
        return open_opencl_device(device);
    }
    [[nodiscard]] std::optional<Recipe> tools() const override {
        return device_tools(opencl_dialect);
    }

    /// PoCL would start a thread for each core of the node.
    void prepare(platform::LocalPlatform& local) const override {
        for (const char* name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
            local.environment[name] = std::to_string(local.cores.size());
        }
    }

    [[nodiscard]] std::string remedy(const std::string& reasons) const override {
        return reasons.find("libOpenCL") != std::string::npos
                   ? "install an OpenCL loader (ocl-icd-libopencl1) and a driver, such as "
                     "pocl-opencl-icd"
                   : "install the device's OpenCL driver, or pocl-opencl-icd for the processor";
    }

    [[nodiscard]] DeviceCompilerTraits compiler() const override {
        return {.name = "opencl", .needs_device = true, .reads_cpath = true, .headers = {}};
    }

    [[nodiscard]] std::optional<std::string> compiler_flag(const std::string& flag) const override {
        return flag;
    }
    void hide_other_devices(platform::LocalPlatform& /*local*/,
                            std::size_t /*ordinal*/) const override {}
};

} // namespace

template <>
std::unique_ptr<DeviceRuntime> make_runtime<Backend::opencl>() {
    return std::make_unique<OpenClRuntime>();
}

} // namespace crosstune::backends
