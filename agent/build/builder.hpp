#pragma once

#include "agent/build/compiler.hpp"

#include <mutex>

namespace crosstune::build {

/// A file, or the failure that stands for it.
struct Built {
    std::filesystem::path file;
    /// With a file, it has the status `ok` and the resources that the code needs.
    Measurement result;
    /// What it was built from that results depend on; see NodeFiles.
    platform::Paths node_files;
};

/// Builds one kernel's recipes on one platform, through a cache on disk. One thread may `build`
/// while others `find`.
class Builder {
public:
    /// All three must outlive it.
    Builder(const package::Package& package, const platform::LocalPlatform& local,
            const Workspace& workspace);

    /// Whether it has been built, or has failed to. Unlike `find`, it reads no code.
    [[nodiscard]] bool is_done(const backends::Recipe& recipe) const;
    /// Nothing if `build` is still needed.
    [[nodiscard]] std::optional<Built> find(const backends::Recipe& recipe) const;

    /// Builds each that is missing, in order, on all the platform's cores. Throws Interrupted.
    void build(const std::vector<backends::Recipe>& recipes, const std::stop_token& stop);

    [[nodiscard]] std::int64_t compiled() const;
    /// See `Compiler::choice`.
    [[nodiscard]] std::string device_compiler() const { return device_ ? device_->choice() : ""; }
    /// Whether compiling takes the device, on which no other process can then have a context.
    [[nodiscard]] bool takes_device() const;
    [[nodiscard]] const platform::NodeFiles& node_files() const { return node_files_; }

private:
    [[nodiscard]] Compiler& compiler_for(const backends::Recipe& recipe) const;
    /// The file that lists what the recipe's latest build read. Its name is a hash of all else that
    /// decides the code.
    [[nodiscard]] std::filesystem::path list_for(const backends::Recipe& recipe) const;
    /// The code that is built from those files as they are now.
    [[nodiscard]] std::filesystem::path code_for(const backends::Recipe& recipe,
                                                 const std::filesystem::path& list,
                                                 const platform::Paths& read) const;
    /// From this job or from the cache, without the resources.
    [[nodiscard]] std::optional<Built> find_cached(const backends::Recipe& recipe) const;
    /// Unless it is the last try, a build that may have lacked memory stays missing.
    void build_one(const backends::Recipe& recipe, bool is_last_try, const std::stop_token& stop);

    BuildSite site_;
    std::string version_;
    std::unique_ptr<Compiler> host_;
    std::unique_ptr<Compiler> device_;
    /// Each is asked for once, so that a recipe has one name for the whole job.
    std::string host_fingerprint_;
    std::string device_fingerprint_;
    mutable platform::NodeFiles node_files_;
    mutable std::mutex mutex_;
    /// By `list_for`.
    mutable std::map<std::filesystem::path, Built> done_;
    std::int64_t compiled_ = 0;
};

} // namespace crosstune::build
