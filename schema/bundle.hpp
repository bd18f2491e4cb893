#pragma once

#include <map>
#include <string>

namespace crosstune::inline schema {

/// Content by relative path.
using Files = std::map<std::string, std::string>;

inline constexpr std::size_t max_bundle_bytes = std::size_t{512} << 20;

/// A kernel as it travels: its kernel.json and every file that it needs.
struct Bundle {
    /// The path of the kernel.json among `files`.
    std::string manifest = "kernel.json";
    Files files;
};

/// Throws InputError if a path could leave the bundle's folder, or the manifest is absent.
void check_paths(const Bundle& bundle);

std::string hash_of(const Bundle& bundle);

} // namespace crosstune::inline schema
