// Finds the flags that make a host compiler offload, and proves that it does.
#include "agent/backends/description.hpp"
#include "agent/backends/openmp_target/target.hpp"
#include "agent/platform/host_toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::backends {

namespace {

constexpr const char* offload_probe = R"(#include <omp.h>
int main() {
    int on_host = 1;
#pragma omp target map(from : on_host)
    on_host = omp_is_initial_device();
    return on_host != 0 || omp_get_num_devices() == 0;
}
)";

std::vector<std::string> gcc_offload_flags(const platform::DeviceInfo& gpu,
                                           const std::string& architecture) {
    if (gpu.backend == Backend::hip) {
        return {"-foffload=amdgcn-amdhsa", "-foffload-options=amdgcn-amdhsa=-march=" + architecture,
                "-foffload-options=-lm"};
    }
    // It makes PTX, which the driver compiles for the card, and knows few versions of that.
    const bool recent = parse_integer(architecture.substr(3)).value_or(0) >= 80;
    return {"-foffload=nvptx-none",
            fmt::format("-foffload-options=nvptx-none=-misa=sm_{}", recent ? 80 : 70),
            "-foffload-options=-lm"};
}

/// What makes the compiler offload to the platform's GPU or, with none, to the host as a device
/// with its own memory. Empty if it has no way to.
std::vector<std::string> offload_flags(const platform::LocalPlatform& local) {
    const platform::HostToolchain& host = local.host;
    if (!local.device) {
#ifdef __x86_64__
        if (host.family == "clang") {
            return {"-fopenmp-targets=x86_64-pc-linux-gnu"};
        }
#endif
        return {};
    }
    // AMD's name goes on with features, as in gfx90a:xnack-.
    const std::string architecture = split(local.device->architecture, ':').front();
    if (host.family == "gcc") {
        return gcc_offload_flags(*local.device, architecture);
    }
    if (host.major >= 15) {
        return {"--offload-arch=" + architecture};
    }
    const std::string triple =
        local.device->backend == Backend::hip ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
    return {"-fopenmp-targets=" + triple, "-Xopenmp-target=" + triple, "-march=" + architecture};
}

/// Builds and runs a target region. Throws InputError unless it ran on a device.
void probe_offload(const platform::LocalPlatform& local) {
    const ScratchFolder folder(std::filesystem::temp_directory_path());
    write_file(folder.path() / "probe.cpp", offload_probe);
    platform::run_probe(local, local.host, folder, {"probe.cpp", "-o", "probe"});
    const Finished finished =
        run_command(local.launched({folder.path() / "probe"}), platform::probe_limit);
    if (!finished.succeeded()) {
        throw InputError(trim(fmt::format(
            "with the flags {}, a target region from {} does not run on a device\n{}",
            join(local.host.flags, " "), local.host.path, last_words(finished.output))));
    }
}

bool has_flag_with(const std::vector<std::string>& flags, const char* text) {
    return std::ranges::any_of(
        flags, [&](const std::string& flag) { return flag.find(text) != std::string::npos; });
}

} // namespace

std::vector<platform::LocalPlatform> target_platforms(const PlatformSearch& search) {
    const auto& [node, config, local, devices] = search;
    platform::DeviceList gpus;
    for (const Backend backend : all_backends(runs_cuda)) {
        gpus = gpus.devices.empty() ? devices(backend) : gpus;
    }
    const std::vector<std::string>& flags = local.host.flags;
    const bool stated = has_flag_with(flags, "offload") || has_flag_with(flags, "-fopenmp-targets");
    const bool on_host = gpus.devices.empty() || has_flag_with(flags, "-targets=x86_64") ||
                         has_flag_with(flags, "-targets=aarch64");
    auto platforms = on_host ? std::vector{local} : on_devices(local, config, gpus);
    std::vector<std::string> proven;
    for (platform::LocalPlatform& platform : platforms) {
        const auto added = stated ? std::vector<std::string>{} : offload_flags(platform);
        if (!stated && added.empty()) {
            throw InputError(local.host.path + " has no device to offload to here");
        }
        std::ranges::copy(added, std::back_inserter(platform.host.flags));
        // Ubuntu's GCC turns both on by itself, and its compilers for devices have neither.
        if (local.host.family == "gcc") {
            platform.host.implied_flags = {"-fcf-protection=none", "-fno-stack-protector"};
        }
        platform = described(platform, node, config);
        if (!contains(proven, identity_of(platform.platform))) {
            probe_offload(platform);
            proven.push_back(identity_of(platform.platform));
        }
    }
    return platforms;
}

} // namespace crosstune::backends
