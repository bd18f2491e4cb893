// The binary is its own child process. Users' code, drivers and device compilers run only there,
// since each can crash or hang, and a driver must not be started before a fork.
#pragma once

namespace crosstune::platform {

/// Then the name of the agent's socket.
inline constexpr const char* worker_argument = "--worker";
/// Then a back end. Prints a `DeviceList` as the last line.
inline constexpr const char* devices_argument = "--list-devices";
/// Then the FILE to write, from FILE.request and FILE.source. Prints the log of a failure.
inline constexpr const char* compile_argument = "--compile";

/// The compile could not be tried, which says nothing about the variant.
inline constexpr int no_compiler_status = 3;

} // namespace crosstune::platform
