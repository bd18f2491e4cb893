// What a device compiler is given, and what it makes.
#pragma once

#include "agent/platform/device_info.hpp"

#include <filesystem>

namespace crosstune::backends {

struct CompileRequest {
    platform::DeviceInfo device;
    std::string source;
    std::vector<std::string> flags;
    /// The functions that will be asked for by name, as the source spells them.
    std::vector<std::string> entries;
    /// Holds the files of `DeviceCompilerTraits::headers`.
    std::string headers;
    /// The vendor's compiler, to run in place of the run-time one, and a folder for its files.
    std::string program;
    std::string folder;
    /// Set to make a shared library, with the host's code too, in place of a device's code.
    std::optional<std::vector<std::string>> link_flags;
};

struct DeviceEntry {
    /// As the request spelled it; empty for a launch of the portable library.
    std::string name;
    std::string symbol;
    /// 0 where the compiler does not say.
    std::vector<std::int64_t> parameter_bytes;
    /// Where each lies in a packed list. Only AMD's compilers say.
    std::vector<std::int64_t> parameter_offsets;
    /// `registers`, `shared_bytes`, `spill_bytes` and so on, as far as the compiler says.
    Metrics resources;
};

struct DeviceCode {
    std::vector<DeviceEntry> entries;
    /// What the driver loads, or a shared library.
    std::string image;
    /// The compiler's warnings, which the file does not keep.
    std::string log;
};

/// The compiler refused the source. The message is its log.
struct CompileFailure : Error {
    using Error::Error;
};

void write_device_code(const std::filesystem::path& file, const DeviceCode& code);
DeviceCode read_device_code(const std::filesystem::path& file);

} // namespace crosstune::backends
