#pragma once

#include "schema/measurement.hpp"
#include "schema/platform.hpp"

#include <filesystem>
#include <memory>

namespace crosstune::monitor {

/// A device's energy counter. Every call may throw Error, with what to do about it.
class EnergyMeter {
public:
    EnergyMeter() = default;
    EnergyMeter(const EnergyMeter&) = delete;
    EnergyMeter& operator=(const EnergyMeter&) = delete;
    virtual ~EnergyMeter() = default;

    /// Since some fixed moment. It allows for a counter that wraps round once between two calls.
    virtual double joules() = 0;
};

/// All processor packages and their memory, from Linux's powercap folder.
std::unique_ptr<EnergyMeter> open_rapl(const std::filesystem::path& powercap);

/// The NVIDIA card with this UUID, through the management library at this path or of this name.
std::unique_ptr<EnergyMeter> open_nvml(const std::string& library, const std::string& uuid);

/// The meter of the device that an executor with this context runs on.
std::unique_ptr<EnergyMeter> open_meter(const Platform& platform, const RunContext& context);

} // namespace crosstune::monitor
