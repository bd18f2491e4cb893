#pragma once

#include "agent/build/cache.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::build {

/// One job's files on the node: the kernel and the library's headers, unpacked in the cache, and a
/// folder that goes with the job.
class Workspace {
public:
    Workspace(const package::Package& package, const std::filesystem::path& cache);

    /// The kernel.json among the unpacked files.
    [[nodiscard]] const std::filesystem::path& manifest() const { return manifest_; }
    [[nodiscard]] std::filesystem::path kernel_folder() const { return manifest_.parent_path(); }
    [[nodiscard]] const std::filesystem::path& headers() const { return headers_; }
    [[nodiscard]] const std::filesystem::path& scratch() const { return claim_.scratch(); }
    /// For what is built, and can serve later jobs.
    [[nodiscard]] std::filesystem::path built() const { return claim_.cache() / "libraries"; }
    [[nodiscard]] const CacheClaim& claim() const { return claim_; }

    /// Writes files into a folder named after their content, and returns it.
    [[nodiscard]] std::filesystem::path unpack(const char* kind, const Bundle& bundle) const;

private:
    CacheClaim claim_;
    std::filesystem::path manifest_;
    std::filesystem::path headers_;
};

} // namespace crosstune::build
