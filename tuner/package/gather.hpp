// Collecting the files that a manifest names, and the headers that they reach.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune::package {

struct NamedFile {
    std::string key;
    std::string path;
    bool is_code = false;
    /// An array that is named by its content.
    bool may_be_on_node = false;
};

/// What messages call an argument's `fill`.
std::string fill_key(const Kernel& kernel, std::size_t position);

/// Throws InputError if a path is absolute.
std::vector<NamedFile> named_files(const Kernel& kernel);

/// `file` is where the manifest's text belongs: on disk, or else among the `embedded` files.
/// Throws InputError.
Package gather_package(std::string text, const std::filesystem::path& file,
                       const Files* embedded = nullptr);

/// The kernel.json at this path, or in this folder. Throws InputError if there is none.
std::filesystem::path manifest_file(const std::filesystem::path& path);

} // namespace crosstune::package
