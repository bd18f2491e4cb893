#include "agent/daemon/children.hpp"

#include "agent/backends/device.hpp"
#include "agent/worker/worker_main.hpp"
#include "system/file.hpp"
#include "schema/json/wire.hpp"

#include <fmt/core.h>
#include "agent/platform/child_arguments.hpp"

namespace crosstune {
namespace {

int list_devices(Backend backend) {
    DeviceList list;
    try {
        list.devices = backend == Backend::opencl ? list_opencl_devices() : list_gpus(backend);
        list.obstacle = list.devices.empty() ? "no device is visible" : "";
    } catch (const Error& error) {
        list.obstacle = error.what();
    }
    fmt::print("\n{}\n", encode(list));
    return 0;
}

int compile(const std::string& output) {
    try {
        auto request = decode<CompileRequest>(read_file(output + ".request"));
        request.source = read_file(output + ".source");
        const DeviceCode code = request.device.backend == Backend::opencl
                                    ? compile_for_opencl(request)
                                    : compile_for_gpu(request);
        write_device_code(output, code);
        fmt::print("{}\n", code.log);
        return 0;
    } catch (const CompileFailure& failure) {
        fmt::print("{}\n", failure.what());
        return 1;
    } catch (const Error& error) {
        fmt::print("{}\n", error.what());
        return no_compiler_status;
    }
}

} // namespace

std::optional<int> run_as_child(const std::vector<std::string>& arguments) {
    if (arguments.size() == 2 && arguments[0] == worker_argument) {
        return worker_main(arguments[1]);
    }
    if (arguments.size() == 2 && arguments[0] == devices_argument &&
        contains(std::array{"cuda", "hip", "opencl"}, arguments[1])) {
        return list_devices(parse_enum<Backend>(arguments[1]));
    }
    if (arguments.size() == 2 && arguments[0] == compile_argument) {
        return compile(arguments[1]);
    }
    return std::nullopt;
}

} // namespace crosstune
