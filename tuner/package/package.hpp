// A kernel together with its files, and the version that they make.
#pragma once

#include "schema/bundle.hpp"
#include "tuner/kernel/kernel.hpp"

#include <filesystem>

namespace crosstune::package {

struct Package {
    Kernel kernel;
    Bundle bundle;

    /// Where a path from the manifest lies within the bundle.
    [[nodiscard]] std::string bundle_path(const std::string& path) const;
    [[nodiscard]] const std::string& file(const std::string& path) const;
};

/// Reads a kernel.json, or the one in a folder, and gathers its sources, the headers that they
/// include and its data. Throws InputError.
Package load_package(const std::filesystem::path& path);

/// Throws InputError if the bundle is broken or lacks a file.
Package open_package(Bundle bundle);

/// The same files, with the kernel as it is on one back end.
Package package_on(Package package, Backend backend);

/// Checks that a kernel can be swept on a problem, and returns warnings. Throws InputError.
std::vector<std::string> check_problem(const Package& package, const Problem& problem);

/// A hash of all that decides behaviour or correctness.
std::string version_of(const Package& package);

/// What decides verdicts and is no part of the version, such as whether a tolerance is stated or
/// fitted to the data. Results that were judged with another text are measured again.
std::string verification_of(const Kernel& kernel);

std::vector<std::string> suite_names();
std::optional<Package> suite_package(std::string_view name);

/// A library given as a file, as opposed to a name for `-l` or a linker flag.
bool is_library_file(std::string_view library);

/// Whether it names files of the node's own, which can change with no new version of the kernel.
bool uses_node_files(const Kernel& kernel);

} // namespace crosstune::package
