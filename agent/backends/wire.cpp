// The JSON of this folder's types.
#include "agent/backends/device_code.hpp"
#include "agent/backends/doctor.hpp"
#include "agent/backends/order.hpp"
#include "agent/backends/python/interpreter.hpp"
#include "agent/platform/device_fields.hpp"

namespace crosstune {

// `source` travels in a file.
CROSSTUNE_FIELD_LIST(backends::CompileRequest, /*is_strict=*/false, /*unlisted=*/1, device, flags,
                     entries, headers, program, folder, link_flags)
CROSSTUNE_FIELDS(backends::DeviceEntry, name, symbol, parameter_bytes, parameter_offsets, resources)
CROSSTUNE_FIELDS(backends::Order, task, manifest, problem, backend, device, cores, memory_bytes,
                 tools, support, library, settings, device_is_warm, flush_denormals, count, metrics,
                 answer_folder)
CROSSTUNE_FIELDS(backends::PythonArgument, name, type, is_complex, value, shape, address,
                 is_column_major, is_output)
CROSSTUNE_FIELDS(backends::PythonRequest, files, function, arguments, settings, arrays, device)
CROSSTUNE_FIELDS(backends::BackendHealth, backend, usable, platforms, reasons, remedy)
CROSSTUNE_FIELDS(backends::DoctorReport, backends)

CROSSTUNE_WIRE(backends::CompileRequest)
CROSSTUNE_WIRE(std::vector<backends::DeviceEntry>)
CROSSTUNE_WIRE(backends::Order)
CROSSTUNE_WIRE(backends::PythonRequest)
CROSSTUNE_WIRE(backends::DoctorReport)

} // namespace crosstune
