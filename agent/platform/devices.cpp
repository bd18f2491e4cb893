#include "agent/platform/devices.hpp"

#include "agent/platform/child_arguments.hpp"
#include "agent/platform/node/allocation.hpp"
#include "system/environment.hpp"
#include "schema/json/wire.hpp"

#include <algorithm>

namespace crosstune {
namespace {

/// A launcher may have to queue, and a driver to wake its cards.
constexpr Seconds listing_limit{180};

DeviceList list_in_child(Backend backend, const LocalPlatform& local) {
    const Finished finished = run_command(
        local.launched({own_program(), devices_argument, to_text(backend)}), listing_limit);
    const std::size_t start = finished.output.rfind("\n{\"devices\"");
    if (!finished.succeeded() || start == std::string::npos) {
        return {.obstacle = trim("listing the devices " +
                                 (finished.exit ? finished.exit->text() : "did not end") + ": " +
                                 finished.output.substr(0, 600))};
    }
    return decode<DeviceList>(split(finished.output.substr(start + 1), '\n').front());
}

bool is_slice(const DeviceInfo& device) { return device.id.starts_with("MIG-"); }

/// Those that the variable names or, where it is not set, all that the node has.
std::vector<std::string> mig_slices(const LocalPlatform& local) {
    std::string text = variable(local.environment, "CUDA_VISIBLE_DEVICES");
    if (const auto program = find_program("nvidia-smi", local.environment);
        program && text.empty()) {
        text = run_command(local.launched({*program, "-L"}), listing_limit).output;
    }
    std::ranges::replace_if(text, [](char c) { return c == ',' || c == ')' || c == '\n'; }, ' ');
    std::vector<std::string> words = split(text, ' ');
    std::erase_if(words, [](const std::string& word) { return !word.starts_with("MIG-"); });
    return words;
}

/// What the variable calls the device at this place, if the variable is set.
std::string through(const Environment& environment, const char* name, const std::string& place) {
    const std::vector<std::string> listed = split(variable(environment, name), ',');
    const std::int64_t index = parse_integer(place).value_or(INT64_MAX);
    return environment.contains(name) && index < std::ssize(listed) ? listed[index] : place;
}

/// HIP's own variables choose among the devices that ROCR_VISIBLE_DEVICES leaves.
void hide_other_amd_devices(Environment& environment, std::size_t ordinal) {
    constexpr std::array own{"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};
    std::string place = std::to_string(ordinal);
    if (const auto* const used = std::ranges::find_if(
            own, [&](const char* name) { return !variable(environment, name).empty(); });
        used != own.end()) {
        place = through(environment, *used, place);
    }
    place = through(environment, "ROCR_VISIBLE_DEVICES", place);
    environment["ROCR_VISIBLE_DEVICES"] = place;
    for (const char* name : own) {
        environment.erase(name);
    }
}

} // namespace

DeviceList find_devices(Backend backend, const LocalPlatform& local) {
    DeviceList list = list_in_child(backend, local);
    drop_gpus_not_granted(list, local);
    if (std::ranges::none_of(list.devices, is_slice)) {
        return list;
    }
    // A process sees only one slice of a card.
    for (const std::string& slice : mig_slices(local)) {
        LocalPlatform narrowed = local;
        narrowed.environment["CUDA_VISIBLE_DEVICES"] = slice;
        for (const DeviceInfo& device : list_in_child(backend, narrowed).devices) {
            if (std::ranges::count(list.devices, device.id, &DeviceInfo::id) == 0) {
                list.devices.push_back(device);
            }
        }
    }
    return list;
}

void assign_device(LocalPlatform& local, const DeviceList& list, std::size_t ordinal) {
    const DeviceInfo& device = local.device.emplace(list.devices.at(ordinal));
    if (device.backend == Backend::cuda) {
        local.environment["CUDA_VISIBLE_DEVICES"] = device.id;
    } else if (device.backend == Backend::hip && local.launcher.empty()) {
        // Places in the list mean nothing outside a launcher that sets these variables itself.
        hide_other_amd_devices(local.environment, ordinal);
    }
}

} // namespace crosstune
