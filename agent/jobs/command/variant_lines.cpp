#include "agent/jobs/command/variant_lines.hpp"

#include "system/hash.hpp"
#include "system/processes/environment.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/kernel/placeholders.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::jobs {

namespace {

namespace fs = std::filesystem;

constexpr std::size_t longest_script = 64 << 10;

} // namespace

Settings VariantLines::values_of(const Settings& settings) const {
    Settings values = named_values(job_.package.kernel, job_.problem, settings);
    values.emplace("cxx", job_.local.host.path);
    values.emplace("flags", join(job_.local.host.flags, " "));
    values.emplace("cores", std::int64_t{std::ssize(job_.local.cores)});
    return values;
}

CommandLine VariantLines::filled(const CommandLine& line, const Settings& settings) const {
    const Settings values = values_of(settings);
    CommandLine words;
    for (const std::string& word : line) {
        if (word == "{flags}" && !settings.contains("flags")) {
            std::ranges::copy(job_.local.host.flags, std::back_inserter(words));
        } else if (std::string text = fill_placeholders(word, values); !text.empty()) {
            words.push_back(std::move(text));
        }
    }
    return words;
}

fs::path VariantLines::root_of(const Settings& settings) const {
    FieldHash hash;
    for (const CommandLine& line : lines_.build) {
        hash.add(join(filled(line, settings), "\n"));
        for (const auto& [name, value] : lines_.environment) {
            hash.add(fill_placeholders(value, values_of(settings)));
        }
    }
    return scratch_ / hash.hex(16);
}

Command VariantLines::command_for(const CommandLine& line, const Settings& settings) const {
    Command command = job_.local.command(filled(line, settings));
    command.folder = (root_of(settings) / job_.package.bundle.manifest).parent_path();
    command.environment["OMP_NUM_THREADS"] = std::to_string(job_.local.cores.size());
    for (const auto& [name, value] : lines_.environment) {
        command.environment[name] = fill_placeholders(value, values_of(settings));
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
    for (const auto& [name, value] : lines_.environment) {
        words.push_back(fill_placeholders(value, values_of(settings)));
    }
    return node_files_.outside_own(platform::files_named_in(words), "/");
}

} // namespace crosstune::jobs
