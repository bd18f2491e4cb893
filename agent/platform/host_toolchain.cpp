#include "agent/platform/host_toolchain.hpp"

#include "system/processes/environment.hpp"
#include "system/scratch_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace crosstune::platform {
namespace {

namespace fs = std::filesystem;

/// The processor that the driver passed on to the compiler proper.
std::string target_in(std::string log) {
    std::ranges::replace(log, '\n', ' ');
    const std::vector<std::string> words = split(log, ' ');
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
        if (words[i] == "-target-cpu") {
            return words[i + 1];
        }
        if ((words[i].starts_with("-march=") || words[i].starts_with("-mcpu=")) &&
            !words[i].ends_with("=native")) {
            return split(words[i], '=')[1];
        }
    }
    return "generic";
}

void read_version(const std::string& definitions, HostToolchain& toolchain) {
    std::map<std::string, std::string> macros;
    for (const std::string& line : split(definitions, '\n')) {
        if (const std::vector<std::string> words = split(line, ' '); words.size() > 2) {
            macros[words[1]] = line.substr(words[0].size() + words[1].size() + 2);
        }
    }
    const bool clang = macros.contains("__clang__");
    toolchain.family = macros.contains("__INTEL_LLVM_COMPILER") ? "icx" : clang ? "clang" : "gcc";
    toolchain.major =
        static_cast<int>(parse_integer(macros[clang ? "__clang_major__" : "__GNUC__"]).value_or(0));
    toolchain.version = macros["__VERSION__"];
    std::erase(toolchain.version, '"');
}

std::string find_fortran(const PlatformConfig& config, const std::string& compiler,
                         const Environment& environment) {
    if (config.fortran.empty()) {
        std::string name = fs::path(compiler).filename();
        const std::size_t at = name.find("g++");
        const bool is_gcc = at != std::string::npos && name.find("clang++") == std::string::npos;
        return is_gcc ? find_program(name.replace(at, 3, "gfortran"), environment).value_or("")
                      : "";
    }
    if (auto program = find_program(config.fortran, environment)) {
        return *program;
    }
    throw InputError(fmt::format(R"(cannot find the Fortran compiler "{}")", config.fortran));
}

void add_program(FieldHash& hash, const std::string& path) {
    if (!path.empty()) {
        const fs::path program = fs::canonical(path);
        hash.add(program.string())
            .add(std::to_string(fs::last_write_time(program).time_since_epoch().count()));
    }
}

} // namespace

std::vector<std::string> compilers_on_path(const Environment& environment) {
    std::vector<std::string> found;
    std::set<fs::path> seen;
    for (const std::string& folder : split(variable(environment, "PATH"), ':')) {
        std::set<fs::path> here;
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            const std::vector<std::string> parts = split(entry.path().filename().string(), '-');
            if ((parts[0] == "g++" || parts[0] == "clang++") &&
                (parts.size() == 1 || (parts.size() == 2 && parse_integer(parts[1])))) {
                here.insert(fs::absolute(entry.path()));
            }
        }
        for (const fs::path& path : here) {
            const fs::path real = fs::weakly_canonical(path, ignored);
            if (is_program(path) && real.filename() != "ccache" && seen.insert(real).second) {
                found.push_back(path);
            }
        }
    }
    return found;
}

HostToolchain probe_toolchain(const PlatformConfig& config, const LocalPlatform& local) {
    const auto path = find_program(config.compiler, local.environment);
    if (!path) {
        throw InputError(fmt::format(R"(cannot find the compiler "{}")", config.compiler));
    }
    HostToolchain toolchain{.path = *path,
                            .flags = config.flags,
                            .fortran_path = find_fortran(config, *path, local.environment)};
    if (!contains(toolchain.flags, "-fopenmp")) {
        toolchain.flags.emplace_back("-fopenmp");
    }
    const ScratchFolder folder(fs::temp_directory_path());
    write_file(folder.path() / "empty.cpp", "");
    write_file(folder.path() / "probe.cpp",
               "#include <omp.h>\nint probe() { return omp_get_max_threads(); }\n");
    run_probe(local, toolchain, folder,
              {"-fPIC", "-shared", "-Wl,-z,defs", "probe.cpp", "-o", "probe.so"});
    toolchain.target = target_in(
        run_probe(local, toolchain, folder, {"-v", "-dM", "-E", "empty.cpp", "-o", "macros"}));
    const std::string definitions = read_file(folder.path() / "macros");
    read_version(definitions, toolchain);
    FieldHash hash;
    add_program(hash.add(definitions).add(toolchain.target), toolchain.path);
    add_program(hash, toolchain.fortran_path);
    toolchain.fingerprint = hash.hex();
    return toolchain;
}

std::string run_probe(const LocalPlatform& local, const HostToolchain& toolchain,
                      const ScratchFolder& folder, const std::vector<std::string>& arguments) {
    Command command = local.command({toolchain.path});
    command.folder = folder.path();
    std::ranges::copy(toolchain.implied_flags, std::back_inserter(command.arguments));
    std::ranges::copy(toolchain.flags, std::back_inserter(command.arguments));
    std::ranges::copy(arguments, std::back_inserter(command.arguments));
    const Finished finished = run_command(command, probe_limit);
    if (!finished.succeeded()) {
        throw InputError(fmt::format("{} cannot build OpenMP code with the flags {}: {}",
                                     toolchain.path, join(toolchain.flags, " "),
                                     trim(split(finished.output, '\n').front().substr(0, 600))));
    }
    return finished.output;
}

} // namespace crosstune::platform
