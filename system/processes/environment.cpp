#include "system/processes/environment.hpp"

#include "system/errors.hpp"
#include "system/scratch_folder.hpp"
#include "system/text.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace crosstune::inline system {

namespace fs = std::filesystem;

Environment environment_after(const std::string& script) {
    const auto bash = find_program("bash", own_environment());
    if (!bash) {
        throw InputError("setup: cannot find bash");
    }
    const ScratchFolder folder(fs::temp_directory_path());
    const fs::path file = folder.path() / "environment";
    // The trap runs however the script ends. `module` is a function that a profile defines.
    const std::string whole =
        R"(trap 'crosstune_status=$?; /usr/bin/env -0 >"$0"; exit $crosstune_status' EXIT
        type module &>/dev/null || for profile in /etc/profile.d/*{modules,lmod}.sh; do
            [[ ! -r $profile ]] || source "$profile"
        done
        eval "$1")";
    const Finished finished =
        run_command({.arguments = {*bash, "-c", whole, file, script}}, Seconds(300));
    if (!finished.succeeded() || !fs::exists(file)) {
        throw InputError(fmt::format("setup: the script {}: {}",
                                     finished.exit ? finished.exit->text() : "did not end in 300 s",
                                     trim(finished.output.substr(0, 600))));
    }
    Environment environment;
    for (const std::string& entry : split(read_file(file), '\0')) {
        if (const std::size_t equals = entry.find('='); equals != std::string::npos) {
            environment[entry.substr(0, equals)] = entry.substr(equals + 1);
        }
    }
    return environment;
}

std::string variable(const Environment& environment, const std::string& name) {
    const auto found = environment.find(name);
    return found == environment.end() ? "" : found->second;
}

bool is_program(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
}

std::optional<std::string> find_program(const std::string& program,
                                        const Environment& environment) {
    const std::string path =
        environment.contains("PATH") ? environment.at("PATH") : "/usr/bin:/bin";
    for (const std::string& folder : split(contains(program, '/') ? "" : path, ':')) {
        if (is_program(fs::path(folder) / program)) {
            return fs::absolute(fs::path(folder) / program);
        }
    }
    return std::nullopt;
}

} // namespace crosstune::inline system
