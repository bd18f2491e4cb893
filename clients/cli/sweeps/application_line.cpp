#include "clients/cli/sweeps/application_line.hpp"

#include "agent/jobs/application/preloading.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/json/json.hpp"
#include "system/hash.hpp"
#include "system/processes/environment.hpp"
#include "tuner/kernel/command_lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <sys/ioctl.h>

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

/// So that no part of it is taken for a placeholder.
std::string literal_word(const std::string& word) {
    static const std::regex placeholder(R"(\{\w+\})");
    return std::regex_replace(word, placeholder, "{$&}");
}

/// From the option that it follows, or else from its position.
std::string size_name(std::string option, std::size_t position, const Json& problem) {
    const bool is_option = option.starts_with('-');
    option.erase(0, option.find_first_not_of('-'));
    std::ranges::replace(option, '-', '_');
    const bool is_taken =
        problem.contains(option) || contains(platform_placeholders, option) ||
        contains(std::array{"launches", "threads", "schedule", "chunk", "teams", "gangs", "workers",
                            "vector", "team_size", "vector_length", "thread_limit"},
                 option) ||
        option.starts_with("tile_") || option.starts_with("local_");
    return is_option && is_identifier(option) && !is_taken ? option
                                                           : fmt::format("arg{}", position);
}

void add_run_line(const std::vector<std::string>& words, Json& manifest) {
    Json& problem = manifest["problem"] = Json::object();
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i].empty()) {
            throw InputError("an empty argument cannot be passed on; put the line in a script");
        }
        const std::size_t start = words[i].starts_with('-') ? words[i].find('=') + 1 : 0;
        const std::string value = words[i].substr(start);
        if (const auto number = parse_integer(value);
            i > 0 && number >= 0 && std::to_string(*number) == value) {
            const std::string name =
                size_name(start > 0 ? words[i].substr(0, start - 1) : words[i - 1], i, problem);
            problem[name] = *number;
            manifest["run"].push_back(literal_word(words[i].substr(0, start)) + "{" + name + "}");
        } else {
            manifest["run"].push_back(literal_word(words[i]));
        }
    }
}

/// The back ends whose libraries the program names.
Json backends_in(const std::string& program) {
    Json backends = Json::object();
    for (const auto& [library, backend] : {std::pair{"libomptarget.so", "openmp_target"},
                                           {"libOpenCL.so", "opencl"},
                                           {"libcudart.so", "cuda"},
                                           {"libcuda.so", "cuda"},
                                           {"libamdhip64.so", "hip"}}) {
        if (program.starts_with("\177ELF") && program.find(library) != std::string::npos) {
            backends[backend] = Json::object();
            break;
        }
    }
    return backends;
}

} // namespace

package::Package application_package(const ApplicationLine& line) {
    const Environment environment = own_environment();
    const std::string& word = line.program[jobs::program_position(line.program, environment)];
    const std::optional<std::string> program = find_program(word, environment);
    if (!program || !find_program(line.program.front(), environment)) {
        throw InputError(fmt::format(R"(cannot run "{}": {})",
                                     program ? line.program.front() : word,
                                     !program && fs::exists(word) && !contains(word, '/')
                                         ? "it is not on the PATH; write ./" + word
                                         : "there is no such program"));
    }
    std::string name = fs::path(word).filename();
    std::ranges::replace(name, '@', '_');
    const std::string content = read_file(*program);
    Json manifest{{"name", name},
                  {"language", "application"},
                  {"folder", fs::current_path()},
                  {"code", sha256(content).substr(0, 16)},
                  {"backends", backends_in(content)}};
    add_run_line(line.program, manifest);
    for (const auto& [key, value] : environment) {
        if (std::ranges::any_of(
                std::array{"OMP_", "GOMP_", "KMP_", "ACC_", "KOKKOS_", "LD_LIBRARY_PATH"},
                [&key](const char* start) { return key.starts_with(start); })) {
            manifest["environment"][key] = literal_word(value);
        }
    }
    if (std::error_code none;
        fs::is_regular_file(fs::read_symlink("/proc/self/fd/0", none), none)) {
        manifest["input"] = fs::read_symlink("/proc/self/fd/0");
    } else if (int waiting = 0; fs::is_fifo("/proc/self/fd/0", none) &&
                                ::ioctl(0, FIONREAD, &waiting) == 0 && waiting > 0) {
        note("piped input is not passed on, since each run needs it; give it as < FILE");
    }
    for (const auto& [key, text] : {std::pair{"rtol", line.rtol}, {"atol", line.atol}}) {
        if (const auto number = parse_real(text); number >= 0) {
            manifest["verify"][key] = *number;
        } else if (!text.empty()) {
            throw InputError(fmt::format(R"(--{}: "{}" is not a number from 0 up)", key, text));
        }
    }
    return package::open_package({.files = {{"kernel.json", dump_json(manifest, 2)}}});
}

} // namespace crosstune::cli
