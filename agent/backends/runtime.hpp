// What the agent asks of a back end. Each has a folder here, which defines its `make_runtime`.
#pragma once

#include "agent/backends/recipe.hpp"
#include "agent/backends/runner.hpp"
#include "agent/platform/config.hpp"
#include "agent/platform/local_platform.hpp"
#include "agent/platform/node/node.hpp"
#include "schema/bundle.hpp"
#include "system/interface.hpp"

namespace crosstune::backends {

/// Where to look for a back end's platforms.
struct PlatformSearch {
    platform::Node node;
    platform::PlatformConfig config;
    /// With its cores, environment, launcher and host compiler.
    platform::LocalPlatform local;
    /// The visible devices of a back end that launches kernels. It may wait for a child process.
    std::function<platform::DeviceList(Backend)> devices;
};

class Runtime : public Interface {
public:
    /// Sets the variables that every process of the platform needs.
    virtual void prepare(platform::LocalPlatform& /*local*/) const {}
    /// Throws InputError, with the reason, if there are none.
    [[nodiscard]] virtual std::vector<platform::LocalPlatform>
    platforms(const PlatformSearch& search) const = 0;
    /// What `crosstune doctor` advises where those were the reasons.
    [[nodiscard]] virtual std::string remedy(const std::string& reasons) const = 0;

    /// The worker's own code on the device.
    [[nodiscard]] virtual std::optional<Recipe> tools() const = 0;
    /// C that the runner needs in each variant that a host compiler builds.
    [[nodiscard]] virtual std::string variant_support() const { return {}; }
    /// The variables that a worker runs with, beside the platform's. Measurements record them.
    [[nodiscard]] virtual Environment
    worker_environment(const platform::LocalPlatform& local) const = 0;
    /// In the worker. The kernel and the opening order must outlive it.
    [[nodiscard]] virtual std::unique_ptr<Runner> make_runner(const Kernel& kernel,
                                                              const Order& opening) const = 0;
    /// In the worker, once a variant has run on a discrete device: whether CUPTI can count there.
    [[nodiscard]] virtual bool has_cuda_context() const { return false; }
};

/// How a back end's own compiler is run.
struct DeviceCompilerTraits {
    /// As platforms name it.
    std::string name;
    /// It runs through the platform's launcher, where it sees the device.
    bool needs_device;
    bool reads_cpath;
    /// Stand-ins for headers that it lacks. With none, it does not get the portable library's.
    Files headers;
    /// The vendor's compiler, which takes host code too, and how a user comes by it. Both are empty
    /// if there is no such thing.
    std::string vendor_name;
    std::string vendor_remedy;
};

/// A back end that compiles and launches kernels itself. The three functions that load a vendor's
/// library run in child processes (see child_arguments.hpp), and throw Error.
class DeviceRuntime : public Runtime {
public:
    [[nodiscard]] virtual std::vector<platform::DeviceInfo> list_devices() const = 0;
    /// Also throws CompileFailure.
    [[nodiscard]] virtual DeviceCode compile(const CompileRequest& request) const = 0;
    [[nodiscard]] virtual std::unique_ptr<Device>
    open(const platform::DeviceInfo& device) const = 0;

    [[nodiscard]] virtual DeviceCompilerTraits compiler() const = 0;
    /// Where the vendor's compiler is on this platform, in the order of choice. It runs nothing.
    [[nodiscard]] virtual std::vector<std::string>
    vendor_programs(const platform::LocalPlatform& /*local*/) const {
        return {};
    }
    /// From what such a program prints for `--version`. Nothing if the device cannot load its code.
    [[nodiscard]] virtual std::optional<std::string>
    vendor_version(const std::string& /*printed*/, const platform::DeviceInfo& /*device*/) const {
        return std::nullopt;
    }
    /// One of a kernel's flags as this compiler takes it, or nothing to leave it out.
    [[nodiscard]] virtual std::optional<std::string>
    compiler_flag(const std::string& flag) const = 0;
    /// Hides the other devices from the platform, whose own is at this place in the list.
    virtual void hide_other_devices(platform::LocalPlatform& local, std::size_t ordinal) const = 0;

    [[nodiscard]] std::vector<platform::LocalPlatform>
    platforms(const PlatformSearch& search) const final;
    [[nodiscard]] Environment
    worker_environment(const platform::LocalPlatform& /*local*/) const final {
        return {};
    }
    [[nodiscard]] std::unique_ptr<Runner> make_runner(const Kernel& kernel,
                                                      const Order& opening) const final;
};

template <Backend Which>
using RuntimeFor = std::conditional_t<launches_kernels(Which), DeviceRuntime, Runtime>;

/// The program does not link unless each back end defines this.
template <Backend Which>
std::unique_ptr<RuntimeFor<Which>> make_runtime();

/// Both throw InputError for a back end that has none.
const Runtime& runtime_of(Backend backend);
const DeviceRuntime& device_runtime_of(Backend backend);

} // namespace crosstune::backends
