#include "clients/cli/drafts/from_sources.hpp"
#include "clients/cli/options/command.hpp"
#include "clients/cli/output/output_file.hpp"
#include "clients/cli/output/terminal.hpp"
#include "schema/bundle.hpp"
#include "system/file.hpp"
#include "tuner/kernel/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace crosstune::cli {

/// Compiled in from clients/templates.
const Files& template_files();

namespace {

namespace fs = std::filesystem;

struct InitOptions {
    std::vector<std::string> paths;
    std::string language;
    std::string entry;
    std::string output;
    NodeOptions node;
};

std::string name_for(const fs::path& folder) {
    std::string name = (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    return name.empty() ? "my_kernel" : name.substr(0, 100);
}

void refuse_existing(const fs::path& path) {
    if (fs::exists(path)) {
        throw InputError(path.string() + " exists already, and init overwrites nothing");
    }
}

void write_draft(const InitOptions& options, const std::stop_token& stop) {
    const fs::path manifest = options.output.empty()
                                  ? fs::path(options.paths.back()).replace_filename("kernel.json")
                                  : fs::path(options.output);
    refuse_existing(manifest);
    // The draft is compiled from there before it is written.
    fs::create_directories(fs::absolute(manifest).parent_path());
    const Draft draft = draft_from_sources(
        {options.paths, options.language, options.entry, manifest}, options.node, stop);
    write_output(manifest, manifest_text(draft));
    print(fmt::format("wrote {}, for {}", manifest.string(),
                      draft.language == Language::command ? draft.name : draft.entry));
    for (const std::string& remark : draft.remarks) {
        note(remark);
    }
    print(fmt::format("\nIts {}values are guesses. Put them right, then: crosstune sweep {}",
                      draft.language == Language::command ? "" : "sizes, shapes and ",
                      shell_word(manifest.has_parent_path() ? manifest : "." / manifest)));
}

void write_example(const std::string& folder, const std::string& language) {
    const std::string prefix = to_text(parse_enum<Language>(language)) + "/";
    std::map<fs::path, std::string> files;
    for (const auto& [path, content] : template_files()) {
        if (path.starts_with(prefix)) {
            refuse_existing(
                files.emplace(fs::path(folder) / path.substr(prefix.size()), content).first->first);
        }
    }
    if (files.empty()) {
        throw InputError("--language: a " + language + " is found by a sweep, and is not written");
    }
    constexpr std::string_view placeholder = "my_kernel";
    std::string& manifest = files.at(fs::path(folder) / "kernel.json");
    manifest.replace(manifest.find(placeholder), placeholder.size(), name_for(folder));
    for (const auto& [path, content] : files) {
        write_output(path, content);
        print("wrote " + path.string());
    }
    print(fmt::format("\nIt works as it is: crosstune sweep {}", shell_word(folder)));
}

ExitCode run(const InitOptions& options, const std::stop_token& stop) {
    const std::string first = options.paths.empty() ? "my_kernel" : options.paths.front();
    const bool names_sources = fs::is_regular_file(first) || options.paths.size() > 1 ||
                               (!fs::exists(first) && language_of_file(first, ""));
    if (names_sources) {
        write_draft(options, stop);
    } else if (!options.entry.empty() || !options.output.empty()) {
        throw InputError("--entry and -o are for a source file, and " + first + " is none");
    } else {
        write_example(first, options.language.empty() ? "cpp" : options.language);
    }
    return ExitCode::done;
}

} // namespace

Subcommand init_command() {
    const auto o = std::make_shared<InitOptions>();
    return {
        Topic::kernels,
        "init",
        "Write the kernel.json for a source file, or a working kernel folder to start from",
        {{"PATH", "", "Source files, or a folder for the example (default: my_kernel)", &o->paths},
         {"--entry", "NAME", "The function to tune, if the sources have several", &o->entry},
         {"--language", "L", "The example's (default: cpp), or that of a file whose name misleads",
          &o->language, false, names_of_values(Language{})},
         {"-o,--output", "FILE", "Where to write it (default: kernel.json beside the source)",
          &o->output},
         o->node.config_option(),
         o->node.state_option()},
        [o](const std::stop_token& stop) { return run(*o, stop); }};
}

} // namespace crosstune::cli
