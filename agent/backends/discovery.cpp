#include "agent/backends/discovery.hpp"

#include "agent/platform/node/allocation.hpp"
#include "agent/platform/devices.hpp"
#include "system/environment.hpp"
#include "agent/platform/host_toolchain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <future>

namespace crosstune {
namespace {

using Platforms = std::vector<LocalPlatform>;

/// The cores, environment and launcher, with nothing probed yet.
LocalPlatform surroundings_of(const Node& node, const PlatformConfig& config) {
    if (config.name != trim(config.name) ||
        std::ranges::any_of(config.name, [](unsigned char c) { return c < ' ' || c == ','; })) {
        throw InputError("a name has no commas or control characters, and no spaces at its ends");
    }
    LocalPlatform local{.cores = config.cores.empty() ? node.cores : parse_cores(config.cores),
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
    hide_gpus_not_granted(local);
    if (config.backend == Backend::opencl) {
        // PoCL would start a thread for each core of the node.
        for (const char* name : {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"}) {
            local.environment[name] = std::to_string(local.cores.size());
        }
    }
    return local;
}

/// Fills in `local.platform`, from the toolchain and the device.
LocalPlatform described(LocalPlatform local, const Node& node, const PlatformConfig& config) {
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
    if (config.backend != Backend::openmp) {
        platform.stated_class = local.is_discrete() ? "gpu" : "cpu";
    }
    if (local.is_discrete()) {
        platform.device = local.device->name;
        platform.cores = local.device->units;
        platform.memory_bytes = std::min(node.memory_bytes, local.device->memory_bytes);
    }
    platform.target = local.device ? local.device->architecture : platform.target;
    if (config.backend != Backend::openmp && config.backend != Backend::openmp_target) {
        platform.compiler = config.backend == Backend::cuda  ? "nvrtc"
                            : config.backend == Backend::hip ? "hiprtc"
                                                             : "opencl";
        platform.compiler_major = local.device->compiler_major;
        platform.flags = config.device_flags;
    }
    platform.name =
        !config.name.empty()
            ? config.name
            : fmt::format("{}{}-{}{}{}", short_processor_name(platform.device),
                          local.is_discrete() ? "" : fmt::format("-{}c", platform.cores),
                          platform.compiler, platform.compiler_major,
                          config.backend == Backend::openmp_target ? "-target" : "");
    return local;
}

/// One for each device of the list that the config asks for.
Platforms on_devices(const LocalPlatform& local, const PlatformConfig& config,
                     const DeviceList& list) {
    if (config.device && (*config.device < 0 || *config.device >= std::ssize(list.devices))) {
        throw InputError(fmt::format("device: there is no number {} among the {} that are visible",
                                     *config.device, list.devices.size()));
    }
    Platforms platforms;
    for (int ordinal = 0; ordinal < std::ssize(list.devices); ++ordinal) {
        if (config.device.value_or(ordinal) == ordinal) {
            assign_device(platforms.emplace_back(local), list, ordinal);
        }
    }
    return platforms;
}

Platforms device_platforms(const Node& node, const PlatformConfig& config,
                           const LocalPlatform& local, const DeviceList& list) {
    if (list.devices.empty()) {
        throw InputError(list.obstacle);
    }
    Platforms platforms = on_devices(local, config, list);
    for (LocalPlatform& platform : platforms) {
        platform = described(platform, node, config);
    }
    return platforms;
}

bool has_flag_with(const std::vector<std::string>& flags, const char* text) {
    return std::ranges::any_of(
        flags, [&](const std::string& flag) { return flag.find(text) != std::string::npos; });
}

/// `local` has its toolchain. Where there is no GPU, the host plays the device.
Platforms target_platforms(const Node& node, const PlatformConfig& config,
                           const LocalPlatform& local, const DeviceList& gpus) {
    const std::vector<std::string>& flags = local.host.flags;
    const bool stated = has_flag_with(flags, "offload") || has_flag_with(flags, "-fopenmp-targets");
    const bool on_host = gpus.devices.empty() || has_flag_with(flags, "-targets=x86_64") ||
                         has_flag_with(flags, "-targets=aarch64");
    Platforms platforms = on_host ? Platforms{local} : on_devices(local, config, gpus);
    std::vector<std::string> proven;
    for (LocalPlatform& platform : platforms) {
        const auto added = stated ? std::vector<std::string>{} : offload_flags(platform);
        if (!stated && added.empty()) {
            throw InputError(local.host.path + " has no device to offload to here");
        }
        std::ranges::copy(added, std::back_inserter(platform.host.flags));
        platform = described(platform, node, config);
        if (!contains(proven, identity_of(platform.platform))) {
            probe_offload(platform);
            proven.push_back(identity_of(platform.platform));
        }
    }
    return platforms;
}

DeviceList either_list(DeviceList first, DeviceList second) {
    return std::move(first.devices.empty() ? second : first);
}

Platforms configured_platforms(const Node& node, const PlatformConfig& config) {
    LocalPlatform local = surroundings_of(node, config);
    const bool on_host =
        config.backend == Backend::openmp || config.backend == Backend::openmp_target;
    if (config.backend == Backend::unknown) {
        throw InputError("backend: that one is only for imported results");
    }
    if (on_host || config.compiler != PlatformConfig{}.compiler ||
        find_program(config.compiler, local.environment)) {
        local.host = probe_toolchain(config, local);
    }
    if (config.backend == Backend::openmp) {
        return {described(local, node, config)};
    }
    if (config.backend == Backend::openmp_target) {
        return target_platforms(
            node, config, local,
            either_list(find_devices(Backend::cuda, local), find_devices(Backend::hip, local)));
    }
    return device_platforms(node, config, local, find_devices(config.backend, local));
}

/// Runs probes side by side, and keeps their order.
class Prober {
public:
    template <class Probe>
    void start(Backend backend, Probe probe) {
        running_.emplace_back(backend, std::async(std::launch::async, probe));
    }

    void collect(Discovery& found) {
        for (auto& [backend, result] : std::exchange(running_, {})) {
            try {
                std::ranges::copy(result.get(), std::back_inserter(found.platforms));
            } catch (const InputError& error) {
                found.obstacles[backend].emplace_back(error.what());
            }
        }
    }

private:
    std::vector<std::pair<Backend, std::future<Platforms>>> running_;
};

Discovery discover_hosts(const Node& node) {
    Discovery found;
    Prober prober;
    for (const std::string& compiler : compilers_on_path(own_environment())) {
        prober.start(Backend::openmp, [&node, compiler] {
            return configured_platforms(node, {.compiler = compiler});
        });
    }
    prober.collect(found);
    if (found.platforms.empty()) {
        for (const Backend backend : {Backend::openmp, Backend::openmp_target}) {
            found.obstacles[backend].emplace_back(
                "no g++ or clang++ on the PATH builds OpenMP code");
        }
    }
    return found;
}

/// `found` has the host's platforms.
void discover_devices(const Node& node, Discovery& found) {
    std::map<Backend, std::shared_future<DeviceList>> lists;
    for (const Backend backend : {Backend::cuda, Backend::hip, Backend::opencl}) {
        lists[backend] = std::async(std::launch::async, find_devices, backend,
                                    surroundings_of(node, {.backend = backend}));
    }
    const Platforms hosts = found.platforms;
    Prober prober;
    for (const LocalPlatform& host : hosts) {
        const DeviceList gpus = either_list(lists[Backend::cuda].get(), lists[Backend::hip].get());
        prober.start(Backend::openmp_target, [&node, host, gpus] {
            return target_platforms(node, {.backend = Backend::openmp_target}, host, gpus);
        });
    }
    for (const auto& entry : lists) {
        const PlatformConfig config{.backend = entry.first};
        LocalPlatform local = surroundings_of(node, config);
        local.host = hosts.empty() ? HostToolchain{} : hosts.front().host;
        prober.start(config.backend, [&node, config, local, list = entry.second] {
            return device_platforms(node, config, local, list.get());
        });
    }
    prober.collect(found);
}

/// Returns false if the platform, on this device, is there already, or its name is another's.
bool add_if_new(Platforms& platforms, const LocalPlatform& local) {
    const auto id_of = [](const LocalPlatform& one) { return one.device ? one.device->id : ""; };
    const bool is_new = std::ranges::none_of(platforms, [&](const LocalPlatform& other) {
        return identity_of(other.platform) == identity_of(local.platform)
                   ? id_of(other) == id_of(local)
                   : !local.platform.label.empty() && other.platform.name == local.platform.name;
    });
    if (is_new) {
        platforms.push_back(local);
    }
    return is_new;
}

} // namespace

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

Discovery discover(const Node& node, const AgentConfig& config,
                   const std::optional<std::vector<std::string>>& hosts_suffice) {
    Discovery found = config.discover ? discover_hosts(node) : Discovery{};
    const auto is_host = [&found](const std::string& name) {
        return std::ranges::any_of(found.platforms, [&](const LocalPlatform& local) {
            return match_platform(name, {local.platform}) != nullptr;
        });
    };
    if (config.discover && (!hosts_suffice || !std::ranges::all_of(*hosts_suffice, is_host))) {
        discover_devices(node, found);
    }
    for (const LocalPlatform& local : std::exchange(found.platforms, {})) {
        add_if_new(found.platforms, local);
    }
    for (std::size_t i = 0; i < config.platforms.size(); ++i) {
        try {
            for (const LocalPlatform& local : configured_platforms(node, config.platforms[i])) {
                if (!add_if_new(found.platforms, local) && !config.platforms[i].name.empty()) {
                    throw InputError(
                        R"(another platform has this name; devices of different kinds each need an entry, with "device")");
                }
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: platforms[{}]: {}", config.origin, i, error.what()));
        }
    }
    return found;
}

LocalPlatform platform_for_architecture(const Node& node, const std::string& architecture) {
    if (!architecture.starts_with("sm_") && !architecture.starts_with("gfx")) {
        throw InputError(fmt::format(
            R"(the architecture "{}" is neither NVIDIA's, as sm_90 is, nor AMD's, as gfx90a is)",
            architecture));
    }
    const PlatformConfig config{.name = architecture,
                                .backend = architecture[0] == 's' ? Backend::cuda : Backend::hip};
    LocalPlatform local = surroundings_of(node, config);
    local.device = DeviceInfo{.backend = config.backend,
                              .name = architecture,
                              .architecture = architecture,
                              .memory_bytes = node.memory_bytes};
    return described(local, node, config);
}

} // namespace crosstune
