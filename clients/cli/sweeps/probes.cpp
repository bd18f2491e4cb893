#include "clients/cli/sweeps/probes.hpp"

#include "tuner/package/gather.hpp"

namespace crosstune::cli {

/// Compiled in from kernels/probes.
const Files& probe_files();

std::vector<package::Package> roofline_probes() {
    std::vector<package::Package> probes;
    for (const auto& [path, content] : probe_files()) {
        if (path.ends_with(".json")) {
            probes.push_back(package::gather_package(content, path, &probe_files()));
        }
    }
    return probes;
}

} // namespace crosstune::cli
