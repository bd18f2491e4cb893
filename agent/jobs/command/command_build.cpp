#include "agent/jobs/command/command_build.hpp"

#include "agent/build/compiler.hpp"
#include "agent/jobs/command/named_outputs.hpp"
#include "system/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace crosstune::jobs {

namespace {

namespace fs = std::filesystem;

/// After a header of 16 bytes, each record starts with its size. A path's has the highest bit of
/// that clear, and ends with padding and a checksum of 4 bytes.
platform::Paths paths_in_ninja_log(const std::string& log) {
    platform::Paths paths;
    std::uint32_t size = 0;
    for (std::size_t at = 16; at + sizeof(size) <= log.size(); at += size & INT32_MAX) {
        std::memcpy(&size, &log[at], sizeof(size));
        at += sizeof(size);
        if (size <= INT32_MAX && size > 4) {
            const std::string padded = log.substr(at, size - 4);
            paths.insert(padded.substr(0, padded.find('\0')));
        }
    }
    return paths;
}

} // namespace

CommandBuild build_variant(const Assignment& job, const VariantLines& lines,
                           const Settings& settings) {
    const Kernel& kernel = job.package.kernel;
    const fs::path root = lines.root_of(settings);
    fs::remove_all(root);
    for (const auto& [path, content] : job.package.bundle.files) {
        // Files travel without their modes.
        const bool is_program = content.starts_with("#!") || content.starts_with("\177ELF");
        write_file(root / path, content, Durability::cached, is_program ? 0700 : 0600);
    }
    // Wherever GCC or Clang runs within the build, it adds the headers that it reads to these.
    // GCC would take a space in the path for its end.
    const Descriptor rules = open_file(root.string() + ".d", O_RDWR | O_CREAT | O_TRUNC);
    const std::string rules_path = fmt::format("/proc/{}/fd/{}", ::getpid(), rules.get());
    const std::string headers = root.string() + ".headers";
    CommandBuild built;
    platform::Paths read;
    for (const CommandLine& line : kernel.command->build) {
        Command command = lines.command_for(line, settings);
        command.environment.insert({{"SUNPRO_DEPENDENCIES", rules_path},
                                    {"CC_PRINT_HEADERS", "1"},
                                    {"CC_PRINT_HEADERS_FILE", headers}});
        NamedOutputs made;
        const platform::Paths named = lines.named_in(line, settings);
        made.watch(named);
        const Finished finished =
            run_despite_kills(command, Seconds(kernel.compile_timeout_s), job.stop);
        made.note_writes(named);
        std::ranges::copy_if(named, std::inserter(read, read.end()),
                             [&](const std::string& path) { return !made.is_written(path); });
        if (!finished.succeeded()) {
            built.result = build::build_failure(finished, kernel.compile_timeout_s);
            break;
        }
    }
    read.merge(platform::prerequisites_in(read_file(rules_path)));
    // Where a build asks GCC for rules itself, as CMake's do, it writes only those. Ninja then
    // moves them into a log of its own.
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root)) {
        if (entry.path().extension() == ".d" && entry.is_regular_file()) {
            read.merge(platform::prerequisites_in(read_file(entry.path())));
        } else if (entry.path().filename() == ".ninja_deps") {
            read.merge(paths_in_ninja_log(read_file(entry.path())));
        }
    }
    for (const std::string& line : split(fs::exists(headers) ? read_file(headers) : "", '\n')) {
        read.insert(line);
    }
    // What is relative was found from some folder within the build, or is no longer there.
    std::erase_if(read, [](const std::string& path) {
        return !path.starts_with('/') || !fs::is_regular_file(path);
    });
    built.read = std::move(read);
    return built;
}

} // namespace crosstune::jobs
