#include "agent/jobs/application/region_names.hpp"

#include "system/processes/environment.hpp"
#include "system/text.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

namespace crosstune::jobs {
namespace {

constexpr std::size_t longest_name = 120;

struct SourcePlace {
    std::string function;
    /// `path:line`
    std::string line;
};

std::string demangled(const std::string& name) {
    int status = 0;
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, &status), std::free);
    return text && name.size() > 3 ? text.get() : name;
}

/// Without its result, arguments and templates, and what the compilers add.
std::string plain_function(std::string name) {
    name = name.substr(0, name.find('.'));
    if (const std::size_t module = name.find("_MOD_"); module != std::string::npos) {
        return name.substr(module + 5);
    }
    if (!name.starts_with("_Z") && !contains(name, '(')) {
        return name.substr(0, name.find_last_not_of('_') + 1);
    }
    std::string plain;
    int depth = 0;
    for (const char letter : demangled(name)) {
        depth += letter == '<' || letter == '(' ? 1 : 0;
        plain += depth == 0 ? std::string(1, letter) : "";
        depth -= depth > 0 && (letter == '>' || letter == ')') ? 1 : 0;
    }
    plain = trim(plain.substr(0, plain.find(" const")));
    return plain.substr(plain.find_first_not_of(':', plain.rfind(' ') + 1));
}

/// addr2line gives each address, and then a function and a line for each level of inlining.
std::map<std::uint64_t, std::vector<SourcePlace>> places_in(const std::string& module,
                                                            const regions::RunRecord& run,
                                                            const Environment& environment,
                                                            const std::stop_token& stop) {
    const auto program = find_program("addr2line", environment);
    if (!program || module.empty()) {
        return {};
    }
    Command command{.arguments = {*program, "-a", "-f", "-i", "-e", module}};
    for (const RegionRecord& region : run) {
        if (region.module == module) {
            command.arguments.push_back(fmt::format("{:#x}", region.address));
        }
    }
    std::map<std::uint64_t, std::vector<SourcePlace>> places;
    std::vector<SourcePlace>* levels = nullptr;
    const std::vector<std::string> lines =
        split(run_command(command, Seconds(120), stop).output, '\n');
    for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
        if (lines[i].starts_with("0x")) {
            (levels = &places[std::stoull(lines[i], nullptr, 16)])->clear();
        } else if (levels != nullptr && !contains(lines[i], ' ')) {
            levels->push_back({lines[i], split(lines[i + 1], ' ').front()});
            ++i;
        }
    }
    return places;
}

std::string name_of(const RegionRecord& region, const std::vector<SourcePlace>& levels) {
    if (region.model == Model::kokkos || region.model == Model::opencl) {
        // Kokkos labels a region with its type if the program does not.
        return region.model == Model::kokkos ? demangled(region.label) : region.label;
    }
    SourcePlace place = levels.empty()        ? SourcePlace{"??"}
                        : region.is_call_site ? levels.front()
                                              : levels.back();
    if (const auto parts = split(region.label, ';'); parts.size() > 4 && parts[1] != "unknown") {
        place = {parts[2], parts[1] + ":" + parts[3]};
    }
    const std::string function = place.function == "??" ? "" : plain_function(place.function);
    const bool has_line = parse_integer(split(place.line, ':').back()).value_or(0) > 0;
    return (function.empty() ? fmt::format("region-{:08x}", region.code >> 32) : function) +
           (has_line ? ":" + place.line.substr(place.line.rfind('/') + 1) : "");
}

} // namespace

std::vector<std::string> name_regions(const regions::RunRecord& run, const Environment& environment,
                                      const std::stop_token& stop) {
    std::map<std::string, std::map<std::uint64_t, std::vector<SourcePlace>>> by_module;
    std::map<std::string, std::vector<std::uint64_t>> codes_by_name;
    std::vector<std::string> names;
    for (const RegionRecord& region : run) {
        if (!by_module.contains(region.module)) {
            by_module[region.module] = places_in(region.module, run, environment, stop);
        }
        std::string name = name_of(region, by_module[region.module][region.address]);
        // These mean a version and a path. A cut must not fall within a letter.
        std::ranges::replace_if(
            name,
            [&](unsigned char c) {
                return c == '@' || c == '/' || (c > 127 && name.size() > longest_name);
            },
            '_');
        name.resize(std::min(name.size(), longest_name));
        std::vector<std::uint64_t>& codes = codes_by_name[name];
        if (!contains(codes, region.code)) {
            codes.push_back(region.code);
        }
        const auto number = std::ranges::find(codes, region.code) - codes.begin() + 1;
        names.push_back(number == 1 ? name : fmt::format("{}#{}", name, number));
    }
    return names;
}

} // namespace crosstune::jobs
