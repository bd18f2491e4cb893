#include "tuner/package/package.hpp"

#include "system/file.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/manifest/manifest.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/package/source_files.hpp"
#include "tuner/package/unused_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace crosstune::package {

namespace fs = std::filesystem;

bool is_library_file(std::string_view library) {
    return !library.starts_with('-') && (contains(library, '/') || library.ends_with(".a") ||
                                         library.ends_with(".so") || library.ends_with(".o"));
}

bool uses_node_files(const Kernel& kernel) {
    const auto names_one = [](const std::string& item) {
        return item.starts_with('/') || (item.starts_with('-') && contains(item, '/'));
    };
    return std::ranges::any_of(
        std::array{&kernel.include_paths, &kernel.library_paths, &kernel.libraries, &kernel.flags},
        [&](const auto* items) { return std::ranges::any_of(*items, names_one); });
}

std::string Package::bundle_path(const std::string& path) const {
    return (fs::path(bundle.manifest).parent_path() / path).lexically_normal();
}

const std::string& Package::file(const std::string& path) const {
    return bundle.files.at(bundle_path(path));
}

Package load_package(const fs::path& path) {
    const fs::path file = manifest_file(path);
    return gather_package(read_file(file, manifest::max_manifest_bytes), file);
}

Package open_package(Bundle bundle) {
    check_paths(bundle);
    Package package{.kernel =
                        manifest::parse_kernel(bundle.files.at(bundle.manifest), bundle.manifest)};
    package.bundle = std::move(bundle);
    resolve_sources(package);
    for (const Kernel* on_backend : kernels_by_backend(package.kernel)) {
        for (const NamedFile& file : named_files(*on_backend)) {
            if (!file.may_be_on_node &&
                !package.bundle.files.contains(package.bundle_path(file.path))) {
                throw InputError(fmt::format(R"({}: {}: the bundle has no file "{}")",
                                             on_backend->origin, file.key, file.path));
            }
        }
    }
    mark_unused(package.kernel, find_unused(package));
    return package;
}

Package package_on(Package package, Backend backend) {
    package.kernel = Kernel(kernel_on(package.kernel, backend));
    return package;
}

} // namespace crosstune::package
