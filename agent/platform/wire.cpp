// The JSON of this folder's types.
#include "agent/platform/config.hpp"
#include "agent/platform/device_fields.hpp"
#include "system/file.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(platform::DeviceList, devices, obstacle)

CROSSTUNE_WIRE(platform::DeviceList)

CROSSTUNE_STRICT_FIELDS(platform::PlatformConfig, name, backend, compiler, flags, cores, fortran,
                        device, device_flags, setup, launcher)
CROSSTUNE_STRICT_FIELDS(platform::AgentLimits, spool_mib, cache_mib, worker_memory_mib,
                        worker_output_mib)

constexpr Mapping customised(Tag<platform::AgentLimits> /*tag*/, Mapping usual) {
    usual.read = [](const Mapping& mapping, const Json& json, void* limits) {
        read_fields(mapping, json, limits);
        for (const Field& field : mapping.fields) {
            std::optional<double> mib;
            read_member(mapping_of<decltype(mib)>, json, field.name, &mib);
            if (mib && (*mib < 0.001 || *mib > 1e9)) {
                throw InputError(std::string(field.name) +
                                 ": give a size in MiB, from 0.001 to 1e9");
            }
        }
    };
    return usual;
}

// `origin` is the file's own name.
CROSSTUNE_FIELD_LIST(platform::AgentConfig, /*is_strict=*/true, /*unlisted=*/1, discover, platforms,
                     server, token_file, ca_file, plain_http, state, label, kernels, idle_exit_s,
                     drain_s, limits)

platform::AgentConfig platform::read_config(const std::filesystem::path& file) {
    try {
        auto config = decode<platform::AgentConfig>(read_file(file, 1 << 20));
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
