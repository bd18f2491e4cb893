// The input is a kernel.json or a T1 file. One that is accepted goes on through what a server does
// with it before it queues a sweep.
#include "tuner/manifest/manifest.hpp"
#include "tests/fuzz/target.hpp"
#include "tuner/kernel/backends.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/space/space.hpp"

namespace crosstune::fuzz {
namespace {

constexpr std::string_view origin = "kernel.json";

/// Counting a larger space is slow, and has a time limit of its own.
bool has_small_space(const Kernel& kernel) {
    double combinations = 1;
    for (const Parameter& parameter : kernel.parameters) {
        combinations *= static_cast<double>(parameter.values.size());
    }
    return combinations <= 2000;
}

package::Package with_empty_files(const Kernel& kernel, std::string_view manifest) {
    package::Package package{.kernel = kernel};
    for (const Kernel* on_backend : kernels_by_backend(kernel)) {
        for (const package::NamedFile& file : package::named_files(*on_backend)) {
            package.bundle.files[package.bundle_path(file.path)] = "";
        }
    }
    package.bundle.files[package.bundle.manifest] = manifest;
    return package;
}

void check_space(const package::Package& package) {
    const Kernel& kernel = package.kernel;
    if (has_small_space(kernel) &&
        unless_refused(origin, [&] { return package::check_problem(package, kernel.problem); })) {
        require(space::in_space(kernel, kernel.problem,
                                space::default_settings(kernel, kernel.problem)),
                "the default is in the space");
    }
}

} // namespace

void try_input(std::string_view input) {
    const auto package = unless_refused(origin, [&] {
        return with_empty_files(manifest::parse_kernel(input, std::string(origin)), input);
    });
    if (package) {
        require(!package::version_of(*package).empty(), "a kernel has a version");
        check_space(*package);
    }
}

} // namespace crosstune::fuzz
