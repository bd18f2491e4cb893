// The JSON that only the agent reads and writes.
#include "agent/jobs/check.hpp"
#include "agent/platform/config.hpp"
#include "agent/backends/device_code.hpp"
#include "agent/backends/doctor.hpp"
#include "agent/daemon/spool.hpp"
#include "agent/worker/protocol.hpp"
#include "schema/json/json_mapping.hpp"
#include "system/file.hpp"

namespace crosstune {

CROSSTUNE_FIELDS(PlatformConfig, name, backend, compiler, flags, cores, fortran, device,
                 device_flags, setup, launcher)
CROSSTUNE_FIELDS(AgentLimits, spool_mib, cache_mib, worker_memory_mib, worker_output_mib)
CROSSTUNE_FIELDS(AgentConfig, discover, platforms, server, token_file, ca_file, plain_http, state,
                 label, kernels, idle_exit_s, drain_s, limits)
CROSSTUNE_FIELDS(SpoolMark, crosstune_spool)
CROSSTUNE_FIELDS(DeviceLimits, threads, block, grid, threads_along, shared_bytes)
CROSSTUNE_FIELDS(DeviceInfo, backend, id, name, architecture, driver, compiler_major,
                 compiler_version, is_cpu, units, memory_bytes, cache_bytes, limits)
CROSSTUNE_FIELDS(DeviceList, devices, obstacle)
CROSSTUNE_FIELDS(CompileRequest, device, flags, entries)
CROSSTUNE_FIELDS(DeviceEntry, name, symbol, parameter_bytes, resources)
CROSSTUNE_FIELDS(Order, task, manifest, problem, backend, device, cores, memory_bytes, tools,
                 support, library, settings, flush_denormals, count, metrics)
CROSSTUNE_FIELDS(Difference, array, added, other_values, is_incomplete, rtol_needed, is_close, sums)
CROSSTUNE_FIELDS(Reply, status, message, samples_ns, metrics, difference, warnings, spent, error)

CROSSTUNE_FIELDS(CheckedVariant, settings, status, message, resources)
CROSSTUNE_FIELDS(CheckedPlatform, platform, backend, variants)
CROSSTUNE_FIELDS(CheckReport, kernel, platforms)
CROSSTUNE_FIELDS(BackendHealth, backend, usable, platforms, reasons, remedy)
CROSSTUNE_FIELDS(DoctorReport, backends)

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

CROSSTUNE_WIRE(SpoolMark)
CROSSTUNE_WIRE(DeviceList)
CROSSTUNE_WIRE(CompileRequest)
CROSSTUNE_WIRE(std::vector<DeviceEntry>)
CROSSTUNE_WIRE(Order)
CROSSTUNE_WIRE(Reply)
CROSSTUNE_WIRE(CheckReport)
CROSSTUNE_WIRE(DoctorReport)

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
