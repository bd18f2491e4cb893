// Files that a build reads from the node, and that can change with no new version of the kernel.
#pragma once

#include "agent/platform/local_platform.hpp"

#include <mutex>
#include <set>

namespace crosstune::platform {

using Paths = std::set<std::string>;

/// A hash of what the file holds, or `absent`. A process reads it again only when it has changed.
std::string content_version(const std::string& path);
inline constexpr const char* absent_file = "absent";

/// The prerequisites in a compiler's dependency file, which has make's syntax.
Paths prerequisites_in(std::string_view rules);

/// The files that a linker's `--trace` names. Their lines are taken out of the output.
Paths take_traced_files(std::string& output);

/// The files that words such as `/opt/a.bin`, `--in=/opt/a.bin` or `@/opt/flags` name, and those
/// that `-L/opt -la` would link.
Paths files_named_in(const std::vector<std::string>& words);

/// Sorts what a job has read into crosstune's own files, the system's and the compiler's, and the
/// rest, which results depend on. Safe to use from several threads.
class NodeFiles {
public:
    NodeFiles(const HostToolchain& toolchain, const std::filesystem::path& own_folder);

    /// With absolute paths, and without crosstune's own files. `folder` is where the reader ran.
    [[nodiscard]] Paths outside_own(const Paths& read, const std::filesystem::path& folder) const;
    /// Changes when any of them does.
    [[nodiscard]] std::string fingerprint(const Paths& files) const;

    /// Notes those that results depend on, and returns them. Throws Error if one has changed since
    /// it was first noted, because the job would mix two programs.
    Paths note(const Paths& files);
    /// All that were noted, under the keys of schema/dependencies.hpp. `of_default` are among them.
    [[nodiscard]] RunContext context(const Paths& of_default) const;

    /// Whether it is the system's or the compiler's.
    [[nodiscard]] bool is_installed(const std::string& path) const;

private:
    std::string own_;
    std::vector<std::string> installed_;
    /// A change of these makes bests stale, and outdates nothing.
    Paths compilers_;
    mutable std::mutex mutex_;
    std::map<std::string, std::string> noted_;
};

} // namespace crosstune::platform
