#pragma once

#include "agent/host/platforms.hpp"
#include "agent/host/shim.hpp"
#include "agent/process.hpp"
#include "agent/scratch_folder.hpp"

namespace crosstune {

/// Builds one kernel's shared libraries on one platform, through a cache on disk.
class Compiler {
public:
    /// A library, or the failure that stands for it.
    struct Built {
        std::filesystem::path library;
        Measurement failure;
    };

    /// The package and the platform must outlive it.
    Compiler(const Package& package, const LocalPlatform& local,
             const std::filesystem::path& cache);

    /// Nothing if `build` is still needed.
    [[nodiscard]] std::optional<Built> find(const std::vector<Unit>& units) const;

    /// Builds each that is missing, on all the platform's cores. Throws Interrupted.
    void build(const std::vector<std::vector<Unit>>& libraries, const std::stop_token& stop);

    [[nodiscard]] std::int64_t compiled() const { return compiled_; }
    /// The kernel.json among the unpacked files.
    [[nodiscard]] const std::filesystem::path& manifest() const { return manifest_; }
    [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_.path(); }

private:
    [[nodiscard]] std::string key_of(const std::vector<Unit>& units) const;
    [[nodiscard]] std::filesystem::path library_at(const std::string& key) const;
    [[nodiscard]] std::vector<std::string> compile_flags(bool is_c) const;
    [[nodiscard]] std::vector<std::string> link_flags() const;
    [[nodiscard]] Finished run(std::vector<std::string> arguments,
                               const std::stop_token& stop) const;
    [[nodiscard]] Finished build_one(const std::string& key, const std::vector<Unit>& units,
                                     const std::stop_token& stop) const;
    void precompile(const Unit& unit, const std::stop_token& stop);

    const Package& package_;
    const LocalPlatform& local_;
    std::filesystem::path cache_;
    ScratchFolder scratch_;
    std::filesystem::path manifest_;
    std::filesystem::path headers_;
    std::string version_;
    /// Header files by preamble; each has its precompiled form beside it.
    std::map<std::string, std::filesystem::path> precompiled_;
    std::map<std::string, Measurement> failures_;
    std::int64_t compiled_ = 0;
};

} // namespace crosstune
