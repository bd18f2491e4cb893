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
    std::string folder = "my_kernel";
    std::string language = "cpp";
};

std::string name_for(const fs::path& folder) {
    std::string name = (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
    return name.empty() ? "my_kernel" : name.substr(0, 100);
}

ExitCode run(const InitOptions& options) {
    const std::string prefix = to_text(parse_enum<Language>(options.language)) + "/";
    std::map<fs::path, std::string> files;
    for (const auto& [path, content] : template_files()) {
        if (path.starts_with(prefix)) {
            files[fs::path(options.folder) / path.substr(prefix.size())] = content;
        }
    }
    if (files.empty()) {
        throw InputError(
            fmt::format(R"(--language: there is no template for "{}"; choose cpp, c or portable)",
                        options.language));
    }
    for (const auto& [path, content] : files) {
        if (fs::exists(path)) {
            throw InputError(path.string() + " exists already, and init overwrites nothing");
        }
    }
    constexpr std::string_view placeholder = "my_kernel";
    std::string& manifest = files.at(fs::path(options.folder) / "kernel.json");
    manifest.replace(manifest.find(placeholder), placeholder.size(), name_for(options.folder));
    for (const auto& [path, content] : files) {
        write_output(path, content);
        print("wrote " + path.string());
    }
    print(fmt::format("\nIt works as it is: crosstune sweep {}", shell_word(options.folder)));
    return ExitCode::done;
}

} // namespace

Subcommand init_command() {
    const auto o = std::make_shared<InitOptions>();
    return {Topic::kernels,
            "init",
            "Write a working kernel folder to start from",
            {{"FOLDER", "", "Where to write it (default: my_kernel)", &o->folder},
             {"--language", "L", "cpp (the default), c or portable", &o->language}},
            [o](const std::stop_token&) { return run(*o); }};
}

} // namespace crosstune::cli
