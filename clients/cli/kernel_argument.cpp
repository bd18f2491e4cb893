#include "clients/cli/kernel_argument.hpp"

#include "clients/cli/translated_kernel.hpp"
#include "schema/file.hpp"
#include "schema/text.hpp"
#include "tuner/kernel/gather.hpp"
#include "tuner/kernel/implementations.hpp"

#include <fmt/core.h>

namespace crosstune::cli {
namespace {

/// Whether the argument can only be meant as a path.
bool looks_like_path(const std::string& kernel) {
    return kernel == "." || kernel == ".." || contains(kernel, '/') || kernel.ends_with(".json");
}

bool is_local(const std::string& kernel) {
    return looks_like_path(kernel) || std::filesystem::exists(kernel + "/kernel.json");
}

} // namespace

std::optional<Package> local_package(const std::string& kernel) {
    if (!is_local(kernel)) {
        return std::nullopt;
    }
    return with_layouts_translated(load_package(kernel));
}

Package local_or_suite_package(const std::string& kernel) {
    auto package = is_local(kernel) ? local_package(kernel) : suite_package(kernel);
    if (!package) {
        throw InputError(fmt::format(R"("{}" is no folder, file or kernel of the suite ({}))",
                                     kernel, suggest(kernel, suite_names(), "kernels")));
    }
    return std::move(*package);
}

std::vector<Package> other_implementations(const std::string& kernel) {
    if (!is_local(kernel)) {
        return suite_implementations(kernel);
    }
    const std::filesystem::path file = manifest_file(kernel);
    std::vector<Package> packages = implementations_in(read_file(file), file);
    for (Package& package : packages) {
        package = with_layouts_translated(std::move(package));
    }
    return packages;
}

std::string kernel_reference(const std::string& kernel) {
    const auto package = looks_like_path(kernel) && std::filesystem::exists(kernel)
                             ? local_package(kernel)
                             : std::nullopt;
    return package ? package->kernel.name + "@" + version_of(*package) : kernel;
}

} // namespace crosstune::cli
