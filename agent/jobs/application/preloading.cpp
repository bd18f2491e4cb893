#include "agent/jobs/application/preloading.hpp"

#include "system/errors.hpp"
#include "system/processes/environment.hpp"
#include "system/text.hpp"

#include <algorithm>
#include <array>

namespace crosstune::jobs {
namespace {

namespace fs = std::filesystem;

bool is_launcher(const std::string& program, bool is_parallel) {
    const std::string name = split(fs::path(program).filename().string(), '.').front();
    return contains(std::array{"mpirun", "mpiexec", "orterun", "prterun", "srun", "aprun", "jsrun"},
                    name) ||
           (!is_parallel &&
            contains(std::array{"env", "numactl", "taskset", "nice", "time"}, name));
}

/// A launcher's options whose value may be a word that is also a program's name, such as `test`.
bool takes_name(const std::string& option) {
    return contains(
        std::array{"-p",         "--partition",  "-q",        "--qos",      "-J",
                   "--job-name", "-A",           "--account", "-C",         "--constraint",
                   "-w",         "--nodelist",   "-M",        "--clusters", "--reservation",
                   "-o",         "--output",     "-e",        "--error",    "-D",
                   "--chdir",    "-H",           "--host",    "-host",      "--hostfile",
                   "-hostfile",  "-machinefile", "-f",        "--map-by",   "-map-by",
                   "--rank-by",  "--bind-to",    "-bind-to",  "--wdir",     "-wdir",
                   "-x"},
        option);
}

} // namespace

fs::path find_preloaded(const std::string& name) {
    const fs::path own = fs::read_symlink("/proc/self/exe").parent_path();
    for (const fs::path& folder : {own, own.parent_path() / "lib"}) {
        if (fs::exists(folder / name)) {
            if (contains_any(folder.string(), {" ", ":"})) {
                throw Error("LD_PRELOAD cannot name a file in " + folder.string() +
                            "; install crosstune in a path without spaces and colons");
            }
            return folder / name;
        }
    }
    throw Error(name + " is not beside crosstune, or in the lib beside its folder");
}

std::size_t program_position(const std::vector<std::string>& line, const Environment& environment,
                             const fs::path& folder) {
    std::size_t position = 0;
    for (std::size_t i = 1; i < line.size() && is_launcher(line[position], false); ++i) {
        const std::string& word = line[i];
        if (!word.starts_with('-') && (contains(word, '/') || !takes_name(line[i - 1])) &&
            find_program(contains(word, '/') ? (folder / word).string() : word, environment)) {
            position = i;
        }
    }
    return position;
}

Command preloading(Command command, const fs::path& library, Environment variables) {
    const std::string others = variable(command.environment, "LD_PRELOAD");
    // After the others, since a sanitizer's runtime must come first.
    variables["LD_PRELOAD"] = others.empty() ? library.string() : others + ":" + library.string();
    std::vector<std::string> words{"env"};
    for (const auto& [name, value] : variables) {
        command.environment[name] = value;
        words.push_back(name + "=" + value);
    }
    std::vector<std::string>& line = command.arguments;
    const auto program =
        line.begin() +
        static_cast<std::ptrdiff_t>(program_position(line, command.environment, command.folder));
    // env would take a program with = in its path for a variable.
    if (std::any_of(line.begin(), program,
                    [](const auto& word) { return is_launcher(word, true); }) &&
        !contains(*program, '=')) {
        line.insert(program, words.begin(), words.end());
    }
    return command;
}

} // namespace crosstune::jobs
