// The steps from an entry of the config to its platforms, which all back ends share.
#pragma once

#include "agent/backends/runtime.hpp"

namespace crosstune {

/// The cores, environment and launcher, with nothing probed yet. Throws InputError.
LocalPlatform surroundings_of(const Node& node, const PlatformConfig& config);

/// One for each device of the list that the config asks for. Throws InputError.
std::vector<LocalPlatform> on_devices(const LocalPlatform& local, const PlatformConfig& config,
                                      const DeviceList& list);

/// Fills in `local.platform`, from the toolchain and the device.
LocalPlatform described(LocalPlatform local, const Node& node, const PlatformConfig& config);

/// `AMD EPYC 7763 64-Core Processor` gives `epyc-7763`.
std::string short_processor_name(std::string_view processor);

} // namespace crosstune
