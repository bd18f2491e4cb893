#include "agent/daemon/children.hpp"

#include "agent/backends/runtime.hpp"
#include "agent/platform/child_arguments.hpp"
#include "agent/worker/worker_main.hpp"
#include "schema/json/wire.hpp"
#include "system/file.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

namespace crosstune::daemon {
namespace {

int list_devices(const std::string& backend) {
    platform::DeviceList list;
    try {
        list.devices = backends::device_runtime_of(parse_enum<Backend>(backend)).list_devices();
        list.obstacle = list.devices.empty() ? "no device is visible" : "";
    } catch (const Error& error) {
        list.obstacle = error.what();
    }
    fmt::print("\n{}\n", encode(list));
    return 0;
}

int compile(const std::string& output) {
    try {
        auto request = decode<backends::CompileRequest>(read_file(output + ".request"));
        request.source = read_file(output + ".source");
        const backends::DeviceCode code =
            backends::device_runtime_of(request.device.backend).compile(request);
        backends::write_device_code(output, code);
        fmt::print("{}\n", code.log);
        return 0;
    } catch (const backends::CompileFailure& failure) {
        fmt::print("{}\n", failure.what());
        return 1;
    } catch (const Error& error) {
        fmt::print("{}\n", error.what());
        return platform::no_compiler_status;
    }
}

} // namespace

std::optional<int> run_as_child(const std::vector<std::string>& arguments) {
    // By this name, an agent that finds the process on a card knows it for its own.
    if (arguments.size() == 2 &&
        (arguments[0] == platform::worker_argument || arguments[0] == platform::compile_argument)) {
        ::prctl(PR_SET_NAME, "crosstune");
    }
    if (arguments.size() == 2 && arguments[0] == platform::worker_argument) {
        return worker::worker_main(arguments[1]);
    }
    if (arguments.size() == 2 && arguments[0] == platform::devices_argument) {
        return list_devices(arguments[1]);
    }
    if (arguments.size() == 2 && arguments[0] == platform::compile_argument) {
        return compile(arguments[1]);
    }
    return std::nullopt;
}

} // namespace crosstune::daemon
