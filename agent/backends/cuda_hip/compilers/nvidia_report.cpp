#include "agent/backends/cuda_hip/compilers/code_reports.hpp"

#include <algorithm>

namespace crosstune::backends {
namespace {

std::vector<std::string> words_of(std::string line) {
    std::ranges::replace_if(
        line, [](char c) { return contains(std::string_view("\t,()[]'"), c); }, ' ');
    std::vector<std::string> words = split(line, ' ');
    std::erase(words, "");
    return words;
}

/// `.param .u32 name`, or `.param .align 8 .b8 name[72]`.
std::int64_t parameter_bytes(const std::vector<std::string>& words) {
    const std::int64_t count = parse_integer(words.back()).value_or(1);
    for (const std::string& word : words) {
        const auto bits = word.size() > 2 && word[0] == '.' ? parse_integer(word.substr(2)) : 0;
        if (bits.value_or(0) > 0) {
            return *bits / 8 * count;
        }
    }
    return 0;
}

std::vector<DeviceEntry> declared_entries(const std::string& ptx) {
    std::vector<DeviceEntry> entries;
    bool in_parameters = false;
    for (const std::string& line : split(ptx, '\n')) {
        const std::vector<std::string> words = words_of(line);
        const auto entry = std::ranges::find(words, ".entry");
        if (entry != words.end() && entry + 1 != words.end()) {
            // A declaration may have come before.
            std::erase_if(entries, [&](const DeviceEntry& one) { return one.symbol == entry[1]; });
            entries.push_back({.symbol = entry[1]});
            in_parameters = true;
        } else if (in_parameters && !words.empty() && words[0] == ".param") {
            entries.back().parameter_bytes.push_back(parameter_bytes(words));
        }
        in_parameters = in_parameters && !contains(line, ')');
    }
    return entries;
}

/// The number that stands before the phrase.
void read_figure(const std::string& line, const std::string& phrase, double& figure) {
    if (const std::size_t at = line.find(phrase); at != std::string::npos) {
        const std::vector<std::string> before = words_of(line.substr(0, at));
        figure += before.empty() ? 0 : parse_real(before.back()).value_or(0);
    }
}

} // namespace

std::vector<DeviceEntry> nvidia_entries(const std::string& ptx, const std::string& log) {
    std::vector<DeviceEntry> entries = declared_entries(ptx);
    auto current = entries.end();
    for (const std::string& line : split(log, '\n')) {
        if (line.find("Compiling entry function") != std::string::npos) {
            const std::string symbol = split(line, '\'').at(1);
            if (ptx.empty()) {
                entries.push_back({.symbol = symbol});
            }
            current = std::ranges::find(entries, symbol, &DeviceEntry::symbol);
        } else if (current != entries.end()) {
            read_figure(line, " registers", current->resources["registers"]);
            read_figure(line, " bytes smem", current->resources["shared_bytes"]);
            read_figure(line, " bytes spill stores", current->resources["spill_bytes"]);
            read_figure(line, " bytes stack frame", current->resources["stack_bytes"]);
            // What follows is about the functions that it calls.
            current = line.find(" registers") == std::string::npos ? current : entries.end();
        }
    }
    return entries;
}

} // namespace crosstune::backends
