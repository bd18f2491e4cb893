#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/package/npy.hpp"
#include "tuner/package/package.hpp"
#include "tuner/package/signature_check.hpp"
#include "tuner/space/space.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::package {

std::vector<std::string> check_problem(const Package& package, const Problem& problem) {
    const Kernel& kernel = package.kernel;
    const Instance instance = instantiate(kernel, problem);
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        const auto check = [&](const std::string& key, const std::string& file) {
            // The worker checks an array that stays on the node.
            if (!package.bundle.files.contains(package.bundle_path(file))) {
                return;
            }
            try {
                check_named_content(file, package.file(file));
                check_array_file(kernel, instance, i, file, package.file(file));
            } catch (const InputError& error) {
                throw InputError(
                    fmt::format("{}: {}: {}: {}", kernel.origin, key, file, error.what()));
            }
        };
        if (!array.fill.file.empty()) {
            check(fill_key(kernel, i), array.fill.file);
        }
        if (array.expected && !array.expected->file.empty()) {
            check("verify.expected." + array.name, array.expected->file);
        }
    }

    std::vector<std::string> warnings;
    const Settings usable = space::default_settings(kernel, problem);
    if (!std::ranges::includes(usable, kernel.stated_default)) {
        const std::string cause =
            space::broken_constraint(kernel, problem, space::preferred_settings(kernel))
                .value_or("");
        if (problem == kernel.problem) {
            throw InputError(fmt::format("{}: default: {} is outside the space: it {}",
                                         kernel.origin, to_text(kernel.stated_default), cause));
        }
        warnings.push_back(fmt::format("for {} the default {}, so {} stands in for it",
                                       to_text(problem), cause, to_text(usable)));
    }
    std::ranges::copy(check_signatures(package, problem, usable), std::back_inserter(warnings));
    for (const Parameter& parameter : kernel.parameters) {
        if (!parameter.is_used) {
            warnings.push_back(fmt::format(
                R"({}: parameters: nothing uses "{}", so it is not tuned; is it misspelt?)",
                kernel.origin, parameter.name));
        }
    }
    if (kernel.device) {
        launches_of(kernel.device->stages, kernel, problem, usable);
        launches_of(kernel.device->reference, kernel, problem, usable);
        std::ranges::copy(kernel.device->warnings, std::back_inserter(warnings));
    }
    return warnings;
}

} // namespace crosstune::package
