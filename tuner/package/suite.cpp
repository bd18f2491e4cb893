// The kernels that are compiled into the program.
#include "tuner/package/gather.hpp"
#include "tuner/package/implementations.hpp"

#include <algorithm>

namespace crosstune::package {

/// Compiled in from kernels/suite.
const Files& suite_files();

namespace {

Files::const_iterator find_manifest(std::string_view name) {
    return suite_files().find(std::string(name) + "/kernel.json");
}

} // namespace

std::vector<std::string> suite_names() {
    std::vector<std::string> names;
    for (const auto& [path, content] : suite_files()) {
        if (path.ends_with("/kernel.json")) {
            names.push_back(std::filesystem::path(path).parent_path());
        }
    }
    std::ranges::sort(names);
    return names;
}

std::vector<Package> suite_implementations(std::string_view name) {
    const auto manifest = find_manifest(name);
    return manifest == suite_files().end()
               ? std::vector<Package>{}
               : implementations_in(manifest->second, manifest->first, &suite_files());
}

std::optional<Package> suite_package(std::string_view name) {
    if (const auto manifest = find_manifest(name); manifest != suite_files().end()) {
        return gather_package(manifest->second, manifest->first, &suite_files());
    }
    for (Package& other : suite_implementations(name.substr(0, name.rfind('-')))) {
        if (other.kernel.name == name) {
            return std::move(other);
        }
    }
    return std::nullopt;
}

} // namespace crosstune::package
