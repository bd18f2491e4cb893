#include "agent/profiler/application/journal.hpp"

#include "agent/profiler/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

namespace crosstune::profiler {
namespace {

/// GCC adds a template's arguments to a function's name. A lambda has none, and takes its file's.
std::string plain_name(const std::string& function, const std::string& file) {
    return function.empty() || function.starts_with("operator()")
               ? file.substr(file.rfind('/') + 1)
               : function.substr(0, function.find('<'));
}

void put(std::FILE* file, const std::string& text) {
    std::fwrite(text.data(), 1, text.size(), file);
}

} // namespace

void Journal::add(const profiled_launch& launch, LaunchRecord record) {
    const std::lock_guard lock(mutex_);
    Site& site = sites_[{launch.function, launch.file, launch.line}];
    if (site.launches.empty()) {
        // These are copies, since the code that launched may be unloaded before the end.
        site.function = plain_name(launch.function, launch.file);
        site.file = launch.file;
        site.line = launch.line;
    }
    site.launches.push_back(std::move(record));
}

Journal::Kernels Journal::kernels() const {
    std::map<std::string, std::set<int>> lines;
    std::map<std::string, std::set<std::string>> files;
    for (const auto& [key, site] : sites_) {
        lines[site.function].insert(site.line);
        files[site.function].insert(site.file);
    }
    Kernels kernels;
    for (const auto& [key, site] : sites_) {
        const std::string name = files[site.function].size() > 1
                                     ? fmt::format("{}:{}:{}", site.function, site.file, site.line)
                                 : lines[site.function].size() > 1
                                     ? fmt::format("{}:{}", site.function, site.line)
                                     : site.function;
        std::vector<const LaunchRecord*>& launches = kernels[name];
        for (const LaunchRecord& launch : site.launches) {
            launches.push_back(&launch);
        }
        std::ranges::sort(launches, {}, &LaunchRecord::start_ns);
    }
    return kernels;
}

void Journal::write_profile(std::FILE* file) {
    const std::lock_guard lock(mutex_);
    const char* before_kernel = "";
    put(file, "{");
    for (const auto& [name, launches] : kernels()) {
        put(file, fmt::format("{}\n  {}: [", std::exchange(before_kernel, ","), json_string(name)));
        const char* before = "";
        for (const LaunchRecord* launch : launches) {
            put(file, fmt::format("{}\n    {{{}}}", std::exchange(before, ","),
                                  metrics_member(launch->readings, launch->duration_ns)));
        }
        put(file, "\n  ]");
    }
    put(file, "\n}\n");
}

void Journal::write_trace(std::FILE* file) {
    const std::lock_guard lock(mutex_);
    const int process = ::getpid();
    const char* before = "";
    put(file, R"({"displayTimeUnit": "ns", "traceEvents": [)");
    for (const auto& [name, launches] : kernels()) {
        for (const LaunchRecord* launch : launches) {
            put(file, fmt::format("{}\n"
                                  R"({{"name": {}, "cat": "launch", "ph": "X", "ts": {:.3f}, )"
                                  R"("dur": {:.3f}, "pid": {}, "tid": {}, "args": {{{}}}}})",
                                  std::exchange(before, ","), json_string(name),
                                  static_cast<double>(launch->start_ns) / 1e3,
                                  launch->duration_ns.value_or(0) / 1e3, process, launch->thread,
                                  metrics_member(launch->readings, launch->duration_ns)));
        }
    }
    put(file, "\n]}\n");
}

} // namespace crosstune::profiler
