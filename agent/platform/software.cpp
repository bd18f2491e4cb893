#include "agent/platform/software.hpp"

#include "agent/platform/node/node.hpp"
#include "agent/platform/node_files.hpp"
#include "schema/metric_names.hpp"
#include "system/hash.hpp"
#include "system/processes/environment.hpp"
#include "system/text.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace crosstune::platform {
namespace {

namespace fs = std::filesystem;

/// Libraries run to gigabytes. The build's id is near the start, and the sections' table at the
/// end.
constexpr std::int64_t bytes_at_each_end = 16384;

/// Its name behind any links, and a hash. Empty if it cannot be read.
std::string version_of_file(const fs::path& path) {
    std::error_code absent;
    const fs::path real = fs::canonical(path, absent);
    const auto size = static_cast<std::int64_t>(fs::file_size(real, absent));
    const Descriptor file(absent ? -1 : ::open(real.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) {
        return {};
    }
    FieldHash hash;
    hash.add(std::to_string(size));
    std::string bytes(std::min(size, bytes_at_each_end), '\0');
    for (const std::int64_t offset : {std::int64_t{0}, size - std::ssize(bytes)}) {
        if (::pread(file.get(), bytes.data(), bytes.size(), offset) != std::ssize(bytes)) {
            return {};
        }
        hash.add(bytes);
    }
    return real.filename().string() + " " + hash.hex(12);
}

/// Another module may have put a library of the same name first.
fs::path in_place_of(const fs::path& library, const Environment& environment) {
    for (const fs::path folder : split(variable(environment, "LD_LIBRARY_PATH"), ':')) {
        if (std::error_code ignored;
            folder.is_absolute() && fs::exists(folder / library.filename(), ignored)) {
            return folder / library.filename();
        }
    }
    return library;
}

RunContext without_unknowns(RunContext software) {
    std::erase_if(software, [](const auto& entry) { return entry.second.empty(); });
    return software;
}

} // namespace

RunContext software_of(const LocalPlatform& local, const std::vector<std::string>& libraries) {
    RunContext software;
    if (local.device && !offloads(local.platform.backend)) {
        software["compiler"] = local.device->compiler_version;
    } else {
        software["compiler"] = local.host.version;
        software["compiler_file"] = version_of_file(local.host.path);
        software[fortran_key] = version_of_file(local.host.fortran_path);
    }
    if (local.device) {
        software["driver"] = local.device->driver;
    }
    if (local.is_discrete()) {
        software["driver_module"] = read_if_present(
            is_nvidia(*local.device) ? "/sys/module/nvidia/version" : "/sys/module/amdgpu/version");
    }
    for (const std::string& path : libraries) {
        if (path.starts_with(file_key)) {
            // A node that lacks the file has nothing to say about it.
            const std::string version = content_version(path.substr(file_key.size()));
            software[path] = version == absent_file ? "" : version;
        } else if (fs::path(path).filename().string().find(".so") != std::string::npos) {
            software[std::string(library_key) + path] =
                version_of_file(in_place_of(path, local.environment));
        }
    }
    return without_unknowns(std::move(software));
}

RunContext libraries_loaded_by(const std::vector<std::string>& files, Command surroundings,
                               const fs::path& own_folder, const std::stop_token& stop) {
    const auto ldd = find_program("ldd", surroundings.environment);
    if (!ldd || files.empty()) {
        return {};
    }
    surroundings.arguments = files;
    surroundings.arguments.insert(surroundings.arguments.begin(), *ldd);
    RunContext libraries;
    // As in `libm.so.6 => /lib/libm.so.6 (0x7f00)`.
    for (const std::string& line :
         split(run_despite_kills(surroundings, Seconds(60), stop).output, '\n')) {
        const std::size_t arrow = line.find("=> /");
        if (arrow == std::string::npos) {
            continue;
        }
        const std::string path = line.substr(0, line.rfind(" (")).substr(arrow + 3);
        const std::string key = std::string(library_key) + path;
        if (!path.starts_with((own_folder / "").string()) && !libraries.contains(key)) {
            libraries[key] = version_of_file(path);
        }
    }
    return without_unknowns(std::move(libraries));
}

} // namespace crosstune::platform
