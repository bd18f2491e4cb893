#include "tuner/kernel/command_lines.hpp"
#include "tuner/kernel/placeholders.hpp"
#include "tuner/manifest/manifest_node.hpp"
#include "tuner/manifest/manifest_parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::manifest {
namespace {

const std::map<std::string, double> nanoseconds_in{{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};

std::string checked_word(const ManifestNode& node, const std::string& word, const Kernel& kernel) {
    Settings names = named_values(kernel, kernel.problem, {});
    for (const char* name : platform_placeholders) {
        names.emplace(name, false);
    }
    node.guard([&] { return fill_placeholders(word, names); });
    return word;
}

CommandLine read_line(const ManifestNode& node, const Kernel& kernel) {
    CommandLine line;
    if (node.json().is_string()) {
        if (node.text().find_first_of("\"'|&;<>$`*") != std::string::npos) {
            node.fail(
                "no shell reads this; give a list with an item for each argument, or a script");
        }
        for (const std::string& word : split(node.text(), ' ')) {
            if (!word.empty()) {
                line.push_back(checked_word(node, word, kernel));
            }
        }
    } else {
        for (const ManifestNode& item : node.items()) {
            line.push_back(checked_word(item, to_text(item.value()), kernel));
        }
    }
    if (line.empty()) {
        node.fail("names no program");
    }
    return line;
}

std::size_t groups_in(const ManifestNode& pattern) {
    const std::string text = pattern.text();
    return pattern.guard([&] { return count_groups(text); });
}

std::string pattern_with_number(const ManifestNode& node) {
    if (groups_in(node.at("pattern")) == 0) {
        node.at("pattern").fail("needs a group, in brackets, around the number");
    }
    return node.at("pattern").text();
}

TimeReading read_time(const ManifestNode& node) {
    node.allow_only({"pattern", "unit"});
    const ManifestNode unit = node.at("unit");
    if (!nanoseconds_in.contains(unit.text())) {
        unit.fail("expected s, ms, us or ns");
    }
    return {.pattern = pattern_with_number(node), .scale = nanoseconds_in.at(unit.text())};
}

TimeReading read_rate(const ManifestNode& node, const Kernel& kernel) {
    node.allow_only({"pattern", "scale", "of"});
    TimeReading reading{.pattern = pattern_with_number(node), .is_rate = true};
    if (const auto scale = node.find("scale")) {
        reading.scale = scale->number();
        if (reading.scale <= 0) {
            scale->fail("must be more than 0");
        }
    }
    if (const auto of = node.find("of")) {
        reading.work = of->text() == "bytes"   ? kernel.work_bytes
                       : of->text() == "flops" ? kernel.work_flops
                                               : std::nullopt;
        if (!reading.work) {
            of->fail(R"(expected "bytes" or "flops", with that key in "work")");
        }
    }
    return reading;
}

OutputCheck read_output_check(const ManifestNode& node, Kernel& kernel) {
    node.allow_only({"pattern", "expected", "rtol", "atol", "command"});
    OutputCheck check;
    const auto pattern = node.find("pattern");
    const std::size_t groups = pattern ? groups_in(*pattern) : 0;
    check.pattern = pattern ? pattern->text() : "";
    if (const auto command = node.find("command")) {
        check.command = read_line(*command, kernel);
    } else if (!pattern) {
        node.fail(R"(give "pattern" or "command", or no variant could be checked)");
    }
    if (const auto expected = node.find("expected")) {
        for (const ManifestNode& item : expected->items()) {
            check.expected.push_back(item.number());
        }
        if (check.expected.size() != groups) {
            expected->fail(
                fmt::format("needs a number for each of the pattern's {} groups", groups));
        }
    }
    read_tolerances(node, check.rtol, check.atol);
    kernel.answer = groups > check.expected.size() ? Answer::default_settings
                    : check.command.empty()        ? Answer::files
                                                   : Answer::reference;
    return check;
}

CommandLines read_lines(const ManifestNode& root, const Kernel& kernel) {
    CommandLines lines{.run = read_line(root.at("run"), kernel)};
    if (const auto build = root.find("build")) {
        const bool several = std::ranges::any_of(
            build->items(), [](const ManifestNode& item) { return item.json().is_array(); });
        for (const ManifestNode& line : several ? build->items() : std::vector{*build}) {
            lines.build.push_back(read_line(line, kernel));
        }
    }
    for (const auto& [name, value] : root.members_at("environment")) {
        if (!is_identifier(name)) {
            value.fail("a variable needs a name of letters, digits and _");
        }
        lines.environment[name] = checked_word(value, to_text(value.value()), kernel);
    }
    return lines;
}

} // namespace

std::vector<std::string> command_keys() { return {"build", "run", "environment", "time", "rate"}; }

std::vector<std::string> application_keys() {
    return {"name",
            "description",
            "language",
            "source",
            "files",
            "problem",
            "build",
            "run",
            "input",
            "folder",
            "environment",
            "code",
            "verify",
            "backends",
            "timeout_s",
            "small_problem",
            "compile_timeout_s"};
}

void read_application(const ManifestNode& root, Kernel& kernel) {
    CommandLines lines = read_lines(root, kernel);
    if (const auto verify = root.find("verify")) {
        verify->allow_only({"rtol", "atol"});
        read_tolerances(*verify, lines.check.rtol, lines.check.atol);
    }
    if (const auto input = root.find("input")) {
        lines.input = input->text();
    }
    if (const auto folder = root.find("folder")) {
        lines.folder = folder->text();
        if (!lines.folder.starts_with('/') || !kernel.sources.empty() || !lines.build.empty()) {
            folder->fail(R"(give a path from the root, in place of "source" and "build")");
        }
    }
    constexpr double day_s = 86400;
    kernel.timeout_s = root.find("timeout_s") ? kernel.timeout_s : day_s;
    kernel.compile_timeout_s = root.find("compile_timeout_s") ? kernel.compile_timeout_s : day_s;
    const auto [name, usual] = *application_settings(false).begin();
    kernel.parameters = {{name, {usual, application_settings(true).at(name)}, usual, false}};
    kernel.command = std::make_shared<CommandLines>(std::move(lines));
}

void read_command(const ManifestNode& root, Kernel& kernel) {
    CommandLines lines = read_lines(root, kernel);
    lines.check = read_output_check(root.at("verify"), kernel);
    if (const auto rate = root.find("rate")) {
        if (root.find("time")) {
            rate->fail(R"(give "time" or "rate", not both)");
        }
        lines.time = read_rate(*rate, kernel);
    } else if (const auto time = root.find("time")) {
        lines.time = read_time(*time);
    }
    kernel.command = std::make_shared<CommandLines>(std::move(lines));
}

} // namespace crosstune::manifest
