#include "agent/host/platforms.hpp"

#include "agent/process.hpp"
#include "agent/scratch_folder.hpp"
#include "schema/hash.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <future>
#include <set>

namespace crosstune {
namespace {

namespace fs = std::filesystem;

constexpr Seconds probe_limit{60};

std::vector<std::string> path_folders() {
    const char* path = std::getenv("PATH");
    return split(path != nullptr ? path : "/usr/bin", ':');
}

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

std::string locate(const std::string& program) {
    for (const std::string& folder :
         contains(program, '/') ? std::vector<std::string>{""} : path_folders()) {
        if (is_program(fs::path(folder) / program)) {
            return fs::absolute(fs::path(folder) / program);
        }
    }
    throw InputError(fmt::format(R"(cannot find the compiler "{}")", program));
}

/// g++, clang++, and their numbered names, each program once.
std::vector<std::string> compilers_on_path() {
    std::vector<std::string> found;
    std::set<fs::path> seen;
    for (const std::string& folder : path_folders()) {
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

std::string run_probe(const LocalPlatform& local, const ScratchFolder& folder,
                      const std::vector<std::string>& arguments) {
    Command command{.arguments = {local.compiler_path}, .folder = folder.path()};
    std::ranges::copy(local.platform.flags, std::back_inserter(command.arguments));
    std::ranges::copy(arguments, std::back_inserter(command.arguments));
    const Finished finished = run_command(command, probe_limit);
    if (!finished.succeeded()) {
        throw InputError(fmt::format("{} cannot build OpenMP code with the flags {}: {}",
                                     local.compiler_path, join(local.platform.flags, " "),
                                     trim(finished.output.substr(0, 600))));
    }
    return finished.output;
}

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

void read_version(const std::string& definitions, LocalPlatform& local) {
    std::map<std::string, std::string> macros;
    for (const std::string& line : split(definitions, '\n')) {
        if (const std::vector<std::string> words = split(line, ' '); words.size() > 2) {
            macros[words[1]] = line.substr(words[0].size() + words[1].size() + 2);
        }
    }
    const bool clang = macros.contains("__clang__");
    local.platform.compiler = macros.contains("__INTEL_LLVM_COMPILER") ? "icx"
                              : clang                                  ? "clang"
                                                                       : "gcc";
    local.platform.compiler_major =
        static_cast<int>(parse_integer(macros[clang ? "__clang_major__" : "__GNUC__"]).value_or(0));
    local.compiler_version = macros["__VERSION__"];
    std::erase(local.compiler_version, '"');
}

LocalPlatform probe(const Node& node, const PlatformConfig& config) {
    if (config.name != trim(config.name) ||
        std::ranges::any_of(config.name, [](unsigned char c) { return c < ' ' || c == ','; })) {
        throw InputError("a name has no commas or control characters, and no spaces at its ends");
    }
    LocalPlatform local{.platform = Platform{.device = node.processor,
                                             .flags = config.flags,
                                             .label = config.name,
                                             .memory_bytes = node.memory_bytes},
                        .compiler_path = locate(config.compiler),
                        .cores = config.cores.empty() ? node.cores : parse_cores(config.cores)};
    if (!std::ranges::includes(node.cores, local.cores)) {
        throw InputError(
            fmt::format("the cores {} are not all granted to this agent", config.cores));
    }
    Platform& platform = local.platform;
    platform.cores = static_cast<int>(local.cores.size());
    if (!contains(platform.flags, "-fopenmp")) {
        platform.flags.emplace_back("-fopenmp");
    }

    const ScratchFolder folder(fs::temp_directory_path());
    write_file(folder.path() / "empty.cpp", "");
    write_file(folder.path() / "probe.cpp",
               "#include <omp.h>\nint probe() { return omp_get_max_threads(); }\n");
    run_probe(local, folder, {"-fPIC", "-shared", "-Wl,-z,defs", "probe.cpp", "-o", "probe.so"});
    platform.target =
        target_in(run_probe(local, folder, {"-v", "-dM", "-E", "empty.cpp", "-o", "macros"}));
    const std::string definitions = read_file(folder.path() / "macros");
    read_version(definitions, local);
    const fs::path program = fs::canonical(local.compiler_path);
    local.compiler_fingerprint =
        FieldHash()
            .add(definitions)
            .add(identity_of(platform))
            .add(program.string())
            .add(std::to_string(fs::last_write_time(program).time_since_epoch().count()))
            .hex();
    platform.name = config.name.empty()
                        ? fmt::format("{}-{}c-{}{}", short_processor_name(node.processor),
                                      platform.cores, platform.compiler, platform.compiler_major)
                        : config.name;
    return local;
}

bool add_if_new(std::vector<LocalPlatform>& platforms, const LocalPlatform& local) {
    const bool is_new = std::ranges::none_of(platforms, [&](const LocalPlatform& other) {
        return identity_of(other.platform) == identity_of(local.platform) ||
               (!local.platform.label.empty() && other.platform.name == local.platform.name);
    });
    if (is_new) {
        platforms.push_back(local);
    }
    return is_new;
}

} // namespace

std::string short_processor_name(std::string_view processor) {
    std::string text = lower_case(processor.substr(0, processor.find('@')));
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, ' ');
    std::vector<std::string> words = split(text, ' ');
    std::erase_if(words, [](const std::string& word) {
        return contains(std::array{"", "amd", "intel", "r", "tm", "cpu", "processor"}, word) ||
               word.ends_with("-core");
    });
    return words.empty() ? "cpu" : join(words, "-");
}

std::vector<LocalPlatform> find_platforms(const Node& node, const AgentConfig& config) {
    std::vector<std::future<LocalPlatform>> probes;
    for (const std::string& compiler :
         config.discover ? compilers_on_path() : std::vector<std::string>{}) {
        probes.push_back(
            std::async(std::launch::async, probe, node, PlatformConfig{.compiler = compiler}));
    }
    std::vector<LocalPlatform> platforms;
    for (auto& result : probes) {
        try {
            add_if_new(platforms, result.get());
        } catch (const InputError&) {
            continue; // A compiler without OpenMP is no platform.
        }
    }
    for (std::size_t i = 0; i < config.platforms.size(); ++i) {
        try {
            if (!add_if_new(platforms, probe(node, config.platforms[i])) &&
                !config.platforms[i].name.empty()) {
                throw InputError("another platform has this name");
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: platforms[{}]: {}", config.origin, i, error.what()));
        }
    }
    return platforms;
}

} // namespace crosstune
