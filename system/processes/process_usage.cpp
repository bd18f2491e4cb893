#include "system/processes/process_usage.hpp"

#include "system/errors.hpp"
#include "system/file.hpp"
#include "system/text.hpp"

#include <dirent.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace crosstune::inline system {
namespace {

/// Of fields that count clock ticks, from `first` up to but not including `end`.
Seconds ticks_in(const std::vector<std::string>& fields, std::size_t first, std::size_t end) {
    double ticks = 0;
    for (std::size_t i = first; i < std::min(end, fields.size()); ++i) {
        ticks += parse_real(fields[i]).value_or(0);
    }
    return Seconds(ticks / static_cast<double>(::sysconf(_SC_CLK_TCK)));
}

} // namespace

std::vector<int> members_of_group(int group) {
    std::vector<int> members;
    // Unlike a directory_iterator, this takes processes that end meanwhile in its stride.
    const std::unique_ptr<DIR, int (*)(DIR*)> all(::opendir("/proc"), ::closedir);
    while (const dirent* entry = all ? ::readdir(all.get()) : nullptr) {
        const auto process = static_cast<int>(parse_integer(entry->d_name).value_or(0));
        if (process > 0 && ::getpgid(process) == group) {
            members.push_back(process);
        }
    }
    return members;
}

std::int64_t resident_bytes(const std::vector<int>& processes) {
    std::int64_t own = 0;
    std::int64_t mapped = 0;
    for (const int process : processes) {
        const auto pages = split(read_if_present(fmt::format("/proc/{}/statm", process)), ' ');
        if (pages.size() > 2) {
            const std::int64_t shared = parse_integer(pages[2]).value_or(0);
            own += parse_integer(pages[1]).value_or(0) - shared;
            mapped = std::max(mapped, shared);
        }
    }
    return (own + mapped) * ::sysconf(_SC_PAGESIZE);
}

Seconds cpu_time_of(int process) {
    // The program's name, in brackets, may hold spaces.
    const std::string line = read_if_present(fmt::format("/proc/{}/stat", process));
    return ticks_in(split(line.substr(line.rfind(')') + 1), ' '), 12, 16);
}

CoreTimes core_times(const std::vector<int>& cores, const std::filesystem::path& stat) {
    CoreTimes times;
    for (const std::string& line : split(read_if_present(stat), '\n')) {
        if (!line.starts_with("cpu")) {
            break;
        }
        // The name, then user, nice, system, idle, waiting, two kinds of interrupt, and steal.
        const std::vector<std::string> fields = split(line, ' ');
        if (contains(cores, parse_integer(fields[0].substr(3)).value_or(-1))) {
            times.busy += ticks_in(fields, 1, 4);
            times.stolen += ticks_in(fields, 8, 9);
            times.all += ticks_in(fields, 1, 9);
        }
    }
    return times;
}

} // namespace crosstune::inline system
