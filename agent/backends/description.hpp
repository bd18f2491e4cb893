// The steps from an entry of the config to its platforms, which all back ends share.
#pragma once

#include "agent/backends/runtime.hpp"

namespace crosstune::backends {

/// The cores, environment and launcher, with nothing probed yet. Throws InputError.
platform::LocalPlatform surroundings_of(const platform::Node& node,
                                        const platform::PlatformConfig& config);

/// One for each device of the list that the config asks for. Throws InputError.
std::vector<platform::LocalPlatform> on_devices(const platform::LocalPlatform& local,
                                                const platform::PlatformConfig& config,
                                                const platform::DeviceList& list);

/// Fills in `local.platform`, from the toolchain and the device.
platform::LocalPlatform described(platform::LocalPlatform local, const platform::Node& node,
                                  const platform::PlatformConfig& config);

/// `AMD EPYC 7763 64-Core Processor` gives `epyc-7763`.
std::string short_processor_name(std::string_view processor);

} // namespace crosstune::backends
