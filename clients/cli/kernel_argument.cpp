#include "clients/cli/kernel_argument.hpp"

#include "clients/cli/translated_kernel.hpp"
#include "schema/text.hpp"

namespace crosstune::cli {
namespace {

/// Whether the argument can only be meant as a path.
bool looks_like_path(const std::string& kernel) {
    return kernel == "." || kernel == ".." || contains(kernel, '/') || kernel.ends_with(".json");
}

} // namespace

std::optional<Package> local_package(const std::string& kernel) {
    if (!looks_like_path(kernel) && !std::filesystem::exists(kernel + "/kernel.json")) {
        return std::nullopt;
    }
    return with_layouts_translated(load_package(kernel));
}

std::string kernel_reference(const std::string& kernel) {
    const auto package = looks_like_path(kernel) && std::filesystem::exists(kernel)
                             ? local_package(kernel)
                             : std::nullopt;
    return package ? package->kernel.name + "@" + version_of(*package) : kernel;
}

} // namespace crosstune::cli
