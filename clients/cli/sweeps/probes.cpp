#include "clients/cli/sweeps/probes.hpp"

#include "tuner/package/gather.hpp"

namespace crosstune {

/// Compiled in from kernels/probes.
const Files& probe_files();

std::vector<Package> cli::roofline_probes() {
    std::vector<Package> probes;
    for (const auto& [path, content] : probe_files()) {
        if (path.ends_with(".json")) {
            probes.push_back(gather_package(content, path, &probe_files()));
        }
    }
    return probes;
}

} // namespace crosstune
