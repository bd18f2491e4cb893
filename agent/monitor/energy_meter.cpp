#include "agent/monitor/energy_meter.hpp"

#include "agent/platform/nvml.hpp"

#include <cstdlib>

namespace crosstune::monitor {

EnergyMeter open_nvml(const std::string& library, const std::string& uuid) {
    EnergyMeter meter = [card = std::make_shared<platform::Nvml>(library, uuid)] {
        unsigned long long millijoules = 0;
        card->ask("nvmlDeviceGetTotalEnergyConsumption", &millijoules);
        return static_cast<double>(millijoules) / 1e3;
    };
    meter(); // Cards before Volta have no such counter.
    return meter;
}

EnergyMeter open_meter(const Platform& platform, const RunContext& context) {
    try {
        if (const auto uuid = context.find("device_uuid");
            uuid != context.end() && uuid->second.starts_with("GPU-")) {
            return open_nvml(platform::nvml_library, uuid->second);
        }
        if (device_class(platform) == "gpu") {
            throw Error("only NVIDIA cards and processors with RAPL have a meter");
        }
        const char* powercap = std::getenv("CROSSTUNE_POWERCAP");
        return open_rapl(powercap != nullptr ? powercap : "/sys/class/powercap");
    } catch (const Error& error) {
        throw Error("the objective is energy, which cannot be measured on " + platform.name + ": " +
                    error.what());
    }
}

} // namespace crosstune::monitor
