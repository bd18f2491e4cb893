#pragma once

#include "schema/measurement.hpp"
#include "schema/platform.hpp"

#include <filesystem>
#include <functional>

namespace crosstune::monitor {

/// Reads a device's energy counter, in joules since some fixed moment. It allows for a counter that
/// wraps round once between two calls. Every call may throw Error, with what to do about it.
using EnergyMeter = std::function<double()>;

/// All processor packages and their memory, from Linux's powercap folder.
EnergyMeter open_rapl(const std::filesystem::path& powercap);

/// The NVIDIA card with this UUID, through the management library at this path or of this name.
EnergyMeter open_nvml(const std::string& library, const std::string& uuid);

/// The meter of the device that an executor with this context runs on.
EnergyMeter open_meter(const Platform& platform, const RunContext& context);

} // namespace crosstune::monitor
