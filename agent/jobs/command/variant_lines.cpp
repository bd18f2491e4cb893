#include "agent/jobs/command/variant_lines.hpp"

#include "system/hash.hpp"
#include "system/processes/environment.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_script = 64 << 10;

} // namespace

PlatformWords VariantLines::platform_words() const {
    return {job_.local.host.path, job_.local.host.flags,
            std::int64_t{std::ssize(job_.local.cores)}};
}

FilledLines VariantLines::all_filled(const Settings& settings) const {
    return fill_lines(job_.package.kernel, job_.problem, settings, platform_words());
}

CommandLine VariantLines::filled(const CommandLine& line, const Settings& settings) const {
    return fill_line(line, job_.package.kernel, job_.problem, settings, platform_words());
}

fs::path VariantLines::root_of(const Settings& settings) const {
    FieldHash hash;
    const FilledLines lines = all_filled(settings);
    for (const CommandLine& line : lines.build) {
        hash.add(join(line, "\n"));
        for (const auto& [name, value] : lines.environment) {
            hash.add(value);
        }
    }
    return scratch_ / hash.hex(16);
}

Command VariantLines::command_for(const CommandLine& line, const Settings& settings) const {
    Command command = job_.local.command(filled(line, settings));
    command.folder = (root_of(settings) / job_.package.bundle.manifest).parent_path();
    for (const auto& [name, value] : all_filled(settings).environment) {
        command.environment[name] = value;
    }
    const std::string program = command.arguments.empty() ? "" : command.arguments.front();
    const bool is_path = contains(program, '/');
    const auto found =
        find_program(is_path ? (command.folder / program).string() : program, command.environment);
    if (!found) {
        throw Error(
            fmt::format(R"(cannot find the program "{}" {})", program,
                        is_path ? "among the kernel's files and what was built" : "on the PATH"));
    }
    command.arguments.front() = *found;
    return command;
}

platform::Paths VariantLines::named_in(const CommandLine& line, const Settings& settings) const {
    CommandLine words = filled(line, settings);
    if (const auto program = words.empty() || contains(words.front(), '/')
                                 ? std::nullopt
                                 : find_program(words.front(), job_.local.environment)) {
        words.front() = *program;
    }
    // A script among the kernel's files may name them too.
    const Bundle& bundle = job_.package.bundle;
    for (const std::string& word : CommandLine(words)) {
        const auto script =
            bundle.files.find((fs::path(bundle.manifest).parent_path() / word).lexically_normal());
        if (script != bundle.files.end() && script->second.size() < longest_script) {
            words.push_back(script->second);
        }
    }
    for (const auto& [name, value] : all_filled(settings).environment) {
        words.push_back(value);
    }
    return node_files_.outside_own(platform::files_named_in(words), "/");
}

} // namespace crosstune::jobs
