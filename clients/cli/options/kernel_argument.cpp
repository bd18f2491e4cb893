#include "clients/cli/options/kernel_argument.hpp"

#include "clients/cli/options/translated_kernel.hpp"
#include "schema/protocol/fetch.hpp"
#include "schema/reports/reports.hpp"
#include "system/file.hpp"
#include "system/hash.hpp"
#include "system/text.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/package/implementations.hpp"
#include "tuner/package/unused_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::cli {
namespace {

/// Whether the argument can only be meant as a path.
bool looks_like_path(const std::string& kernel) {
    return kernel == "." || kernel == ".." || contains(kernel, '/') || kernel.ends_with(".json");
}

bool is_local(const std::string& kernel) {
    return looks_like_path(kernel) || std::filesystem::exists(kernel + "/kernel.json");
}

/// The kernel of this name in the working folder, or in a folder directly under it.
std::optional<std::pair<std::string, package::Package>> folder_beside(const std::string& name) {
    constexpr std::size_t most_looked_at = 200;
    std::vector<std::string> folders{"./" + name, "."};
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(".", unreadable)) {
        if (folders.size() == most_looked_at) {
            break;
        }
        if (entry.is_directory(unreadable)) {
            folders.push_back(entry.path());
        }
    }
    for (const std::string& folder : folders) {
        try {
            const std::string file = folder + "/kernel.json";
            if (std::filesystem::is_regular_file(file, unreadable) &&
                manifest::parse_kernel(read_file(file, manifest::max_manifest_bytes), file).name ==
                    name) {
                return std::pair(folder, local_package(folder).value());
            }
        } catch (const Error&) {
            continue; // Nobody asked about that folder.
        }
    }
    return std::nullopt;
}

KernelEntry entry_of(const std::string& name, Transport& server, const std::stop_token& stop) {
    const auto entries = fetch<KernelsReport>(server, "/v1/kernels", {}, stop).kernels;
    const auto found = std::ranges::find(entries, name, &KernelEntry::name);
    return found == entries.end() ? KernelEntry{} : *found;
}

const std::string& manifest_of(const package::Package& package) {
    return package.bundle.files.at(package.bundle.manifest);
}

} // namespace

KernelQuery kernel_query(const std::string& kernel, Transport& server,
                         const std::stop_token& stop) {
    if (looks_like_path(kernel) && std::filesystem::exists(kernel)) {
        const package::Package package = local_package(kernel).value();
        const std::string version = package::version_of(package);
        const KernelEntry entry = entry_of(package.kernel.name, server, stop);
        const bool is_stored =
            entry.version == version && entry.manifest_sha256 == sha256(manifest_of(package));
        return {{{"kernel", package.kernel.name + "@" + version},
                 {"manifest", is_stored ? "" : manifest_of(package)}}};
    }
    KernelQuery asked{{{"kernel", kernel}}};
    const auto beside =
        kernel.empty() || contains(kernel, '@') ? std::nullopt : folder_beside(kernel);
    const KernelEntry entry = beside ? entry_of(kernel, server, stop) : KernelEntry{};
    if (entry.language.empty()) {
        return asked;
    }
    const auto& [folder, package] = *beside;
    if (package::version_of(package) != entry.version) {
        asked.remark = fmt::format("this is for {}@{}, and {} has been edited since, or holds "
                                   "another version; `crosstune sweep {}` tunes what is there now",
                                   kernel, entry.version.substr(0, 8), folder, folder);
    } else if (!entry.manifest_sha256.empty() &&
               entry.manifest_sha256 != sha256(manifest_of(package))) {
        asked.remark =
            fmt::format("{0}/kernel.json has been edited since {1} was swept; give {0} in "
                        "place of the name to go by what it lists now",
                        folder, kernel);
    }
    return asked;
}

std::optional<package::Package> local_package(const std::string& kernel) {
    if (!is_local(kernel)) {
        return std::nullopt;
    }
    package::Package package = with_layouts_translated(package::load_package(kernel));
    package::mark_unused(package.kernel, package::find_unused(package));
    return package;
}

package::Package local_or_suite_package(const std::string& kernel) {
    auto package = is_local(kernel) ? local_package(kernel) : package::suite_package(kernel);
    if (!package) {
        throw InputError(fmt::format(R"("{}" is no folder, file or kernel of the suite ({}))",
                                     kernel, suggest(kernel, package::suite_names(), "kernels")));
    }
    return std::move(*package);
}

std::vector<package::Package> other_implementations(const std::string& kernel) {
    if (!is_local(kernel)) {
        return package::suite_implementations(kernel);
    }
    const std::filesystem::path file = package::manifest_file(kernel);
    std::vector<package::Package> packages =
        package::implementations_in(read_file(file, manifest::max_manifest_bytes), file);
    for (package::Package& package : packages) {
        package = with_layouts_translated(std::move(package));
    }
    return packages;
}

std::string kernel_reference(const std::string& kernel) {
    const auto package = looks_like_path(kernel) && std::filesystem::exists(kernel)
                             ? local_package(kernel)
                             : std::nullopt;
    return package ? package->kernel.name + "@" + package::version_of(*package) : kernel;
}

} // namespace crosstune::cli
