#include "agent/backends/description.hpp"

#include "agent/platform/node/allocation.hpp"
#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace crosstune::backends {

platform::LocalPlatform surroundings_of(const platform::Node& node,
                                        const platform::PlatformConfig& config) {
    if (config.name != trim(config.name) ||
        std::ranges::any_of(config.name, [](unsigned char c) { return c < ' ' || c == ','; })) {
        throw InputError("a name has no commas or control characters, and no spaces at its ends");
    }
    platform::LocalPlatform local{.cores =
                                      config.cores.empty() ? node.cores : parse_cores(config.cores),
                                  .launcher = config.launcher};
    if (!std::ranges::includes(node.cores, local.cores)) {
        throw InputError(
            fmt::format("the cores {} are not all granted to this agent", config.cores));
    }
    if (!config.setup.empty()) {
        local.environment = environment_after(config.setup);
    }
    if (!local.launcher.empty()) {
        const auto program = find_program(local.launcher.front(), local.environment);
        if (!program) {
            throw InputError(
                fmt::format(R"(cannot find the launcher "{}")", local.launcher.front()));
        }
        local.launcher.front() = *program;
    }
    platform::hide_gpus_not_granted(local);
    runtime_of(config.backend).prepare(local);
    return local;
}

std::vector<platform::LocalPlatform> on_devices(const platform::LocalPlatform& local,
                                                const platform::PlatformConfig& config,
                                                const platform::DeviceList& list) {
    if (config.device && (*config.device < 0 || *config.device >= std::ssize(list.devices))) {
        throw InputError(fmt::format("device: there is no number {} among the {} that are visible",
                                     *config.device, list.devices.size()));
    }
    std::vector<platform::LocalPlatform> platforms;
    for (int ordinal = 0; ordinal < std::ssize(list.devices); ++ordinal) {
        if (config.device.value_or(ordinal) == ordinal) {
            const platform::DeviceInfo& device = list.devices[ordinal];
            platforms.emplace_back(local).device = device;
            device_runtime_of(device.backend).hide_other_devices(platforms.back(), ordinal);
        }
    }
    return platforms;
}

platform::LocalPlatform described(platform::LocalPlatform local, const platform::Node& node,
                                  const platform::PlatformConfig& config) {
    Platform& platform = local.platform;
    platform = {.backend = config.backend,
                .device = node.processor,
                .compiler = local.host.family,
                .compiler_major = local.host.major,
                .target = local.host.target,
                .flags = local.host.flags,
                .cores = static_cast<int>(local.cores.size()),
                .label = config.name,
                .memory_bytes = node.memory_bytes};
    if (config.backend != host_backend) {
        platform.stated_class = local.is_discrete() ? "gpu" : "cpu";
    }
    if (local.is_discrete()) {
        platform.device = local.device->name;
        platform.cores = local.device->units;
        platform.memory_bytes = std::min(node.memory_bytes, local.device->memory_bytes);
    }
    platform.target = local.device ? local.device->architecture : platform.target;
    if (launches_kernels(config.backend)) {
        platform.compiler = device_runtime_of(config.backend).compiler().name;
        platform.compiler_major = local.device->compiler_major;
        platform.flags = config.device_flags;
    }
    platform.name =
        !config.name.empty()
            ? config.name
            : fmt::format("{}{}-{}{}{}", short_processor_name(platform.device),
                          local.is_discrete() ? "" : fmt::format("-{}c", platform.cores),
                          platform.compiler, platform.compiler_major,
                          offloads(config.backend) ? "-target" : "");
    return local;
}

std::string short_processor_name(std::string_view processor) {
    std::string text = lower_case(processor.substr(0, processor.find('@')));
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, ' ');
    std::vector<std::string> words = split(text, ' ');
    std::erase_if(words, [](const std::string& word) {
        return contains(std::array{"", "amd", "intel", "nvidia", "r", "tm", "cpu", "processor"},
                        word) ||
               word.ends_with("-core");
    });
    return words.empty() ? "cpu" : join(words, "-");
}

} // namespace crosstune::backends
