#include "agent/backends/cuda_hip/driver/amd_addresses.hpp"

#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <sstream>

namespace crosstune::backends {
namespace {

/// What the variable calls the device at this place, if the variable is set.
std::string through(const Environment& environment, const char* name, const std::string& place) {
    const std::vector<std::string> listed = split(variable(environment, name), ',');
    const std::int64_t index = parse_integer(place).value_or(INT64_MAX);
    return environment.contains(name) && index >= 0 && index < std::ssize(listed) ? listed[index]
                                                                                  : place;
}

/// By their numbers and by their UUIDs. The runtime counts the nodes that have compute units and
/// that this process may read.
std::map<std::string, std::string> kernel_driver_addresses(const Environment& environment) {
    const std::string root = variable(environment, "CROSSTUNE_KFD");
    const auto nodes =
        std::filesystem::path(root.empty() ? "/sys/class/kfd/kfd" : root) / "topology/nodes";
    std::map<std::string, std::string> addresses;
    std::error_code absent;
    for (int node = 0, count = 0; std::filesystem::exists(nodes / std::to_string(node), absent);
         ++node) {
        std::map<std::string, std::uint64_t> properties;
        std::istringstream lines(read_if_present(nodes / std::to_string(node) / "properties"));
        for (std::string name; lines >> name;) {
            lines >> properties[name];
        }
        if (properties["simd_count"] > 0) {
            const std::uint64_t location = properties["location_id"];
            const std::string address =
                fmt::format("{:04x}:{:02x}:{:02x}.{}", properties["domain"], location >> 8 & 0xFF,
                            location >> 3 & 0x1F, location & 7);
            addresses[std::to_string(count++)] = address;
            addresses.emplace(fmt::format("GPU-{:016x}", properties["unique_id"]), address);
        }
    }
    return addresses;
}

/// `01:00` of `0000:01:00.0`, which both runtimes get right.
std::string bus_and_device(const std::string& address) {
    const std::size_t start = address.find(':') + 1;
    return address.substr(start, address.find('.') - start);
}

} // namespace

std::string rocr_name_of(std::size_t ordinal, const Environment& environment, Backend backend) {
    std::string place = std::to_string(ordinal);
    const auto own = std::span(hip_visibility_variables).last(backend == Backend::hip ? 3 : 1);
    if (const auto used = std::ranges::find_if(
            own, [&](const char* name) { return !variable(environment, name).empty(); });
        used != own.end()) {
        place = through(environment, *used, place);
    }
    return through(environment, "ROCR_VISIBLE_DEVICES", place);
}

void complete_amd_addresses(std::vector<platform::DeviceInfo*> devices) {
    const Environment environment = own_environment();
    auto known = kernel_driver_addresses(environment);
    std::vector<std::string> reported;
    std::vector<std::string> names;
    bool fits = true;
    for (const platform::DeviceInfo* device : devices) {
        reported.push_back(device->id);
        names.push_back(rocr_name_of(names.size(), environment, device->backend));
        fits = fits && bus_and_device(known[names.back()]) == bus_and_device(device->id);
    }
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const bool is_shared = std::ranges::count(reported, reported[i]) > 1;
        devices[i]->id = fits ? known[names[i]] : reported[i] + (is_shared ? "#" + names[i] : "");
    }
}

} // namespace crosstune::backends
