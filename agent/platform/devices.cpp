#include "agent/platform/devices.hpp"

#include "agent/platform/child_arguments.hpp"
#include "agent/platform/node/allocation.hpp"
#include "schema/json/wire.hpp"
#include "system/processes/environment.hpp"

#include <algorithm>

namespace crosstune::platform {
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

} // namespace crosstune::platform
