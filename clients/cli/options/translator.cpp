#include "clients/cli/options/translator.hpp"

#include "clients/node/locations.hpp"
#include "system/errors.hpp"
#include "system/processes/process.hpp"
#include "system/scratch_folder.hpp"
#include "system/text.hpp"

namespace crosstune::cli {
namespace {

namespace fs = std::filesystem;

constexpr Seconds patience(600);
/// The dynamic loader's, when a library is missing.
constexpr int cannot_start = 127;
constexpr const char* how_to_install =
    "#pragma acc transform needs the program crosstune-transform, beside crosstune or on PATH, and "
    "libclang 14 or later: install libclang-dev (or clang-devel) and build crosstune from its "
    "source. The tarball has no translator, and only the machine that submits a kernel needs one";

fs::path find_translator() {
    std::vector<std::string> folders = split(node::environment("PATH"), ':');
    folders.insert(folders.begin(), fs::read_symlink("/proc/self/exe").parent_path());
    for (const fs::path folder : folders) {
        if (std::error_code ignored;
            folder.is_absolute() && fs::is_regular_file(folder / "crosstune-transform", ignored)) {
            return folder / "crosstune-transform";
        }
    }
    throw Error(how_to_install);
}

void check_outcome(const Finished& finished, const std::string& file) {
    const std::string output = trim(finished.output);
    if (!finished.exit) {
        throw Error("the translator did not finish with " + file);
    }
    if (finished.exit->code == 2) {
        throw InputError(output);
    }
    if (finished.exit->code == cannot_start) {
        throw Error(std::string(how_to_install) + " (" + output + ")");
    }
    if (!finished.succeeded()) {
        throw Error("the translator " + finished.exit->text() + " on " + file + ": " + output);
    }
}

} // namespace

translator::Translation run_translator(const translator::Request& request, const fs::path& folder) {
    const ScratchFolder scratch(fs::temp_directory_path());
    const fs::path output = scratch.path() / "translation";
    Command command{.arguments = {find_translator(), request.file, output}, .folder = folder};
    if (request.check_bounds) {
        command.arguments.emplace_back("--check-bounds");
    }
    for (const auto& [name, value] : request.settings) {
        command.arguments.push_back(name + "=" + value);
    }
    command.arguments.emplace_back("--");
    command.arguments.insert(command.arguments.end(), request.flags.begin(), request.flags.end());
    const Finished finished = run_command(command, patience);
    check_outcome(finished, request.file);

    translator::Translation translation{.text = read_file(output)};
    for (const std::string& line : split(finished.output, '\n')) {
        if (const auto words = split(line, ' '); words.size() == 3 && words[0] == "parameter") {
            translation.parameters[words[1]] = std::stoul(words[2]);
        } else if (words.size() > 2 && words[0] == "choice") {
            for (std::size_t i = 2; i < words.size(); ++i) {
                translation.choices[words[1]].push_back(std::stol(words[i]));
            }
        } else if (line.starts_with("warning ")) {
            translation.warnings.push_back(line.substr(line.find(' ') + 1));
        } else if (line.starts_with("included ")) {
            translation.included.push_back(line.substr(line.find(' ') + 1));
        }
    }
    return translation;
}

} // namespace crosstune::cli
