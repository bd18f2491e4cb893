// The launches of one run of an application.
#pragma once

#include "agent/profiler/metrics.hpp"

#include <crosstune/profiled_launch.hpp>

#include <cstdio>
#include <deque>
#include <mutex>

namespace crosstune::profiler {

struct LaunchRecord {
    /// On the steady clock.
    std::int64_t start_ns = 0;
    /// Nothing if a device would not tell.
    std::optional<double> duration_ns;
    int thread = 0;
    std::vector<Reading> readings;
};

/// Any thread may use it.
class Journal {
public:
    void add(const profiled_launch& launch, LaunchRecord record);

    /// A list of launches for each kernel.
    void write_profile(std::FILE* file);
    /// In the Trace Event Format, which Perfetto opens.
    void write_trace(std::FILE* file);

private:
    struct Site {
        std::string function;
        std::string file;
        int line = 0;
        std::deque<LaunchRecord> launches;
    };
    using Kernels = std::map<std::string, std::vector<const LaunchRecord*>>;

    [[nodiscard]] Kernels kernels() const;

    std::mutex mutex_;
    /// By the addresses of the function's and the file's names, and the line.
    std::map<std::tuple<const void*, const void*, int>, Site> sites_;
};

} // namespace crosstune::profiler
