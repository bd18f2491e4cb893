#pragma once

#include "agent/build/workspace.hpp"
#include "agent/languages/recipes.hpp"
#include "agent/platform/local_platform.hpp"
#include "agent/platform/node_files.hpp"
#include "system/interface.hpp"

namespace crosstune::build {

/// What a compiler works with. All three must outlive it.
struct BuildSite {
    const Kernel& kernel;
    const platform::LocalPlatform& local;
    const Workspace& workspace;

    /// In the kernel's folder, within its `compile_timeout_s`. Throws Interrupted.
    [[nodiscard]] Finished run(std::vector<std::string> arguments,
                               const std::stop_token& stop) const;
    /// For a shared library, with the kernel's own libraries.
    [[nodiscard]] std::vector<std::string> link_flags() const;
};

struct Compilation {
    Finished finished;
    /// What the compiler and the linker read, from the kernel's folder.
    platform::Paths read;
};

/// Turns recipes into files, in child processes.
class Compiler : public Interface {
public:
    /// All that decides the result, beside the recipe and the kernel's version.
    [[nodiscard]] virtual std::string fingerprint() const = 0;
    /// Several recipes like this one are about to be compiled.
    virtual void expect_many(const backends::Recipe& /*recipe*/, const std::stop_token& /*stop*/) {}
    /// Whether this recipe would decide how those like it are compiled, and so must go first.
    [[nodiscard]] virtual bool would_decide(const backends::Recipe& /*recipe*/) const {
        return false;
    }
    /// What has built the kernel's own sources, such as `nvcc 13.0.88`, where there was a choice.
    [[nodiscard]] virtual std::string choice() const { return ""; }
    /// It may use the output's folder as it likes. Throws Error if it cannot work on this node.
    [[nodiscard]] virtual Compilation compile(const backends::Recipe& recipe,
                                              const std::filesystem::path& output,
                                              const std::stop_token& stop) const = 0;
};

/// Makes shared libraries.
std::unique_ptr<Compiler> make_host_compiler(const BuildSite& site);

/// Makes files that `read_device_code` reads.
std::unique_ptr<Compiler> make_device_compiler(const BuildSite& site);

/// Whether SIGKILL from outside ended a build, as when a node or a control group runs out of
/// memory.
bool may_have_lacked_memory(const Finished& finished);

/// The failure of a build in which the sources define a parameter themselves, and so override it.
std::optional<Measurement> overridden_parameter(const Kernel& kernel, const std::string& output);

/// Whether a stored failure may be the node's doing, and so is worth trying again in each sweep: it
/// tells of a limit such as `ulimit -v`, or of a header or a library that was not found.
bool may_be_transient(const std::string& message);

/// The verdict on a build that did not succeed. Throws Error if the node is to blame.
Measurement build_failure(const Finished& finished, double limit_s);

} // namespace crosstune::build
