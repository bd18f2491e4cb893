// The JSON of this folder's types.
#include "agent/backends/device_code.hpp"
#include "agent/backends/doctor.hpp"
#include "agent/backends/order.hpp"
#include "agent/platform/device_fields.hpp"

namespace crosstune {

// `source` travels in a file.
CROSSTUNE_FIELD_LIST(CompileRequest, /*is_strict=*/false, /*unlisted=*/1, device, flags, entries)
CROSSTUNE_FIELDS(DeviceEntry, name, symbol, parameter_bytes, resources)
CROSSTUNE_FIELDS(Order, task, manifest, problem, backend, device, cores, memory_bytes, tools,
                 support, library, settings, flush_denormals, count, metrics)
CROSSTUNE_FIELDS(BackendHealth, backend, usable, platforms, reasons, remedy)
CROSSTUNE_FIELDS(DoctorReport, backends)

CROSSTUNE_WIRE(CompileRequest)
CROSSTUNE_WIRE(std::vector<DeviceEntry>)
CROSSTUNE_WIRE(Order)
CROSSTUNE_WIRE(DoctorReport)

} // namespace crosstune
