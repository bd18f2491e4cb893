// Sources as people keep them: in folders, named by globs, or wrapped as C++ strings.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::package {

/// A folder, or a glob in which `**` stands for any number of folders.
class FilePattern {
public:
    /// A folder that has this very name is taken as it is, whatever characters the name has.
    FilePattern(const std::string& text, bool is_folder);

    /// The part before the first wildcard. Paths are given from there.
    [[nodiscard]] const std::string& folder() const { return folder_; }
    [[nodiscard]] bool matches(const std::filesystem::path& path) const;
    /// False if neither the path nor anything under it can match.
    [[nodiscard]] bool may_match_under(const std::filesystem::path& path) const;

private:
    std::string folder_;
    std::vector<std::string> parts_;
};

/// Whether a folder or a glob in `source` stands for this file, going by the language's endings.
bool is_source_for(const Kernel& kernel, const std::filesystem::path& path);

/// The text of an OpenCL file. Where C++ raw strings hold it, all else becomes empty lines.
std::string without_raw_strings(const std::string& text);

/// Puts the bundle's files in place of the kernel's folders and globs, and unwraps OpenCL sources.
void resolve_sources(Package& package);

} // namespace crosstune::package
