// The JSON that only the agent reads and writes.
#include "agent/config.hpp"
#include "agent/worker/protocol.hpp"
#include "schema/detail/json_mapping.hpp"
#include "schema/file.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(PlatformConfig, name, compiler, flags, cores)
CROSSTUNE_FIELDS(AgentConfig, discover, platforms)
CROSSTUNE_FIELDS(Order, task, manifest, problem, cores, memory_bytes, flush_denormals, support,
                 library, settings, count)
CROSSTUNE_FIELDS(Reply, status, message, samples_ns, memory_damaged, error)

template <>
PlatformConfig Mapping<PlatformConfig>::read(const Json& json) {
    return detail::read_known_fields<PlatformConfig>(json);
}

CROSSTUNE_WIRE(Order)
CROSSTUNE_WIRE(Reply)

AgentConfig read_config(const std::filesystem::path& file) {
    try {
        auto config = detail::read_known_fields<AgentConfig>(parse_json(read_file(file)));
        config.origin = file.string();
        return config;
    } catch (const Error& error) {
        throw InputError(file.string() + ": " + error.what());
    }
}

} // namespace crosstune
