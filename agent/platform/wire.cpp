// The JSON of this folder's types.
#include "agent/platform/device_fields.hpp"
#include "agent/platform/config.hpp"
#include "system/file.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(DeviceList, devices, obstacle)

CROSSTUNE_WIRE(DeviceList)

CROSSTUNE_FIELDS(PlatformConfig, name, backend, compiler, flags, cores, fortran, device,
                 device_flags, setup, launcher)
CROSSTUNE_FIELDS(AgentLimits, spool_mib, cache_mib, worker_memory_mib, worker_output_mib)
CROSSTUNE_FIELDS(AgentConfig, discover, platforms, server, token_file, ca_file, plain_http, state,
                 label, kernels, idle_exit_s, drain_s, limits)

template <>
PlatformConfig Mapping<PlatformConfig>::read(const Json& json) {
    return detail::read_known_fields<PlatformConfig>(json);
}

template <>
AgentLimits Mapping<AgentLimits>::read(const Json& json) {
    auto limits = detail::read_known_fields<AgentLimits>(json);
    visit_fields(&limits, limits, [](const std::string& name, std::optional<double> mib) {
        if (mib && (*mib < 0.001 || *mib > 1e9)) {
            throw InputError(name + ": give a size in MiB, from 0.001 to 1e9");
        }
    });
    return limits;
}

AgentConfig read_config(const std::filesystem::path& file) {
    try {
        auto config = detail::read_known_fields<AgentConfig>(parse_json(read_file(file, 1 << 20)));
        config.origin = file.string();
        for (std::string* path : {&config.token_file, &config.ca_file, &config.state}) {
            if (path->starts_with('~')) {
                throw InputError(*path + ": no shell reads this file, so write the folder out");
            }
            *path = path->empty() ? "" : (file.parent_path() / *path).string();
        }
        return config;
    } catch (const Error& error) {
        throw InputError(file.string() + ": " + error.what());
    }
}

} // namespace crosstune
