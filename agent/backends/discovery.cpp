#include "agent/backends/discovery.hpp"

#include "agent/backends/description.hpp"
#include "agent/platform/devices.hpp"
#include "agent/platform/host_toolchain.hpp"
#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <future>

namespace crosstune::backends {
namespace {

using Platforms = std::vector<platform::LocalPlatform>;

Platforms configured_platforms(const platform::Node& node, const platform::PlatformConfig& config) {
    platform::LocalPlatform local = surroundings_of(node, config);
    if (!launches_kernels(config.backend) ||
        config.compiler != platform::PlatformConfig{}.compiler ||
        find_program(config.compiler, local.environment)) {
        local.host = platform::probe_toolchain(config, local);
    }
    return runtime_of(config.backend).platforms({node, config, local, [&local](Backend backend) {
                                                     return platform::find_devices(backend, local);
                                                 }});
}

/// They run side by side, and are collected in order.
using Probes = std::vector<std::pair<Backend, std::future<Platforms>>>;

void collect(Probes& probes, Discovery& found) {
    for (auto& [backend, result] : probes) {
        try {
            std::ranges::copy(result.get(), std::back_inserter(found.platforms));
        } catch (const InputError& error) {
            found.obstacles[backend].emplace_back(error.what());
        }
    }
}

Discovery discover_hosts(const platform::Node& node) {
    Discovery found;
    Probes probes;
    for (const std::string& compiler : platform::compilers_on_path(own_environment())) {
        const platform::PlatformConfig config{.compiler = compiler};
        probes.emplace_back(host_backend,
                            std::async(std::launch::async, configured_platforms, node, config));
    }
    collect(probes, found);
    if (found.platforms.empty()) {
        for (const Backend backend :
             all_backends([](Backend one) { return !launches_kernels(one); })) {
            found.obstacles[backend].emplace_back(
                "no g++ or clang++ on the PATH builds OpenMP code");
        }
    }
    return found;
}

/// `found` has the host's platforms.
void discover_devices(const platform::Node& node, Discovery& found) {
    std::map<Backend, std::shared_future<platform::DeviceList>> lists;
    for (const Backend backend : all_backends(launches_kernels)) {
        lists[backend] = std::async(std::launch::async, platform::find_devices, backend,
                                    surroundings_of(node, {.backend = backend}));
    }
    Probes probes;
    for (const Backend backend : all_backends([](Backend one) { return one != host_backend; })) {
        // A back end that offloads is tried with each host compiler. Another needs one only for
        // references.
        Platforms starts = found.platforms;
        if (launches_kernels(backend)) {
            starts = {surroundings_of(node, {.backend = backend})};
            starts[0].host =
                found.platforms.empty() ? platform::HostToolchain{} : found.platforms[0].host;
        }
        for (const platform::LocalPlatform& local : starts) {
            const PlatformSearch search{node, {.backend = backend}, local, [lists](Backend listed) {
                                            return lists.at(listed).get();
                                        }};
            probes.emplace_back(backend, std::async(std::launch::async, &Runtime::platforms,
                                                    &runtime_of(backend), search));
        }
    }
    collect(probes, found);
}

/// Returns false if the platform, on this device, is there already, or its name is another's.
bool add_if_new(Platforms& platforms, const platform::LocalPlatform& local) {
    const auto id_of = [](const platform::LocalPlatform& one) {
        return one.device ? one.device->id : "";
    };
    const bool is_new = std::ranges::none_of(platforms, [&](const platform::LocalPlatform& other) {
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

Discovery discover(const platform::Node& node, const platform::AgentConfig& config,
                   const std::optional<std::vector<std::string>>& hosts_suffice) {
    Discovery found = config.discover ? discover_hosts(node) : Discovery{};
    const auto is_host = [&found](const std::string& name) {
        return std::ranges::any_of(found.platforms, [&](const platform::LocalPlatform& local) {
            return match_platform(name, {local.platform}) != nullptr;
        });
    };
    if (config.discover && (!hosts_suffice || !std::ranges::all_of(*hosts_suffice, is_host))) {
        discover_devices(node, found);
    }
    for (const platform::LocalPlatform& local : std::exchange(found.platforms, {})) {
        add_if_new(found.platforms, local);
    }
    for (std::size_t i = 0; i < config.platforms.size(); ++i) {
        try {
            for (const platform::LocalPlatform& local :
                 configured_platforms(node, config.platforms[i])) {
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

} // namespace crosstune::backends
