#pragma once

#include "agent/executor.hpp"
#include "agent/host/platforms.hpp"
#include "tuner/kernel/package.hpp"

namespace crosstune {

struct HostSetup {
    std::string node;
    /// The crosstune binary, which is its own worker.
    std::string program;
    std::filesystem::path cache;
    std::filesystem::path lock_file;
};

/// The OpenMP host back end. The package and the platform must outlive it.
std::unique_ptr<Executor> make_host_executor(const Package& package, const Problem& problem,
                                             const LocalPlatform& local, const HostSetup& setup,
                                             std::stop_token stop);

} // namespace crosstune
