#pragma once

#include "agent/platform/device_info.hpp"
#include "schema/measurement.hpp"
#include "system/processes/process.hpp"

namespace crosstune::platform {

struct HostToolchain {
    /// Empty on a device's platform whose node has no compiler.
    std::string path;
    std::vector<std::string> flags;
    /// They go before `flags`, and are no part of the platform's identity.
    std::vector<std::string> implied_flags;
    std::string fortran_path;
    /// `gcc`, `clang` or `icx`.
    std::string family;
    int major = 0;
    std::string version;
    /// The processor that it generates code for.
    std::string target;
    /// Changes whenever the compiler could generate different code.
    std::string fingerprint;
};

/// A platform, with what it takes to use it on this node. Identical GPUs have one each.
struct LocalPlatform {
    Platform platform;
    HostToolchain host;
    std::vector<int> cores;
    /// Not set for the host, or for a host that plays an OpenMP device.
    std::optional<DeviceInfo> device;
    /// All of it.
    Environment environment = own_environment();
    std::vector<std::string> launcher;
    /// For its workers, compilers and commands.
    ProcessLimits limits;

    /// Whether variants run somewhere other than on `cores`.
    [[nodiscard]] bool is_discrete() const { return device && !device->is_cpu; }

    /// Whether its timing is unharmed by work on the cores. OpenMP's is by the host's clock.
    [[nodiscard]] bool times_itself() const { return is_discrete() && !offloads(platform.backend); }

    /// On the platform's cores, in its environment.
    [[nodiscard]] Command command(std::vector<std::string> arguments) const {
        return {.arguments = std::move(arguments),
                .environment = environment,
                .cores = cores,
                .limits = limits};
    }

    /// The same, through its launcher.
    [[nodiscard]] Command launched(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
        return command(std::move(arguments));
    }
};

} // namespace crosstune::platform
