#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/instance.hpp"
#include "tuner/package/gather.hpp"
#include "tuner/package/npy.hpp"
#include "tuner/package/package.hpp"
#include "tuner/package/signature_check.hpp"
#include "tuner/space/space.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace crosstune::package {
namespace {

std::string describe(ElementType type, const Shape& shape) {
    return fmt::format("{}[{}]", to_text(type), fmt::join(shape, ", "));
}

void check_file(const Package& package, const std::string& key, const std::string& path,
                ElementType type, const Shape& shape) {
    try {
        if (!path.ends_with(".npy")) {
            const auto bytes =
                std::accumulate(shape.begin(), shape.end(), element_bytes(type), std::multiplies());
            if (std::ssize(package.file(path)) != bytes) {
                throw InputError(fmt::format("it has {} bytes, and {} takes {}",
                                             package.file(path).size(), describe(type, shape),
                                             bytes));
            }
            return;
        }
        const NpyArray array = parse_npy(package.file(path));
        const bool is_raw = (is_small_float(type) || type == ElementType::boolean) &&
                            !is_floating(array.type) &&
                            element_bytes(array.type) == element_bytes(type);
        if ((array.type != type && !is_raw) || array.shape != shape) {
            throw InputError(fmt::format("it holds {}, and the argument is {}",
                                         describe(array.type, array.shape), describe(type, shape)));
        }
    } catch (const InputError& error) {
        throw InputError(
            fmt::format("{}: {}: {}: {}", package.kernel.origin, key, path, error.what()));
    }
}

} // namespace

std::vector<std::string> check_problem(const Package& package, const Problem& problem) {
    const Kernel& kernel = package.kernel;
    const Instance instance = instantiate(kernel, problem);
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
        const Argument& array = kernel.arguments[i];
        const auto check = [&](const std::string& key, const std::string& file) {
            Shape shape = instance.arguments[i].shape;
            const bool is_unpadded = array.record && array.lanes > 1 && file.ends_with(".npy");
            shape.back() = is_unpadded ? array.lanes : shape.back();
            check_file(package, key, file, kernel.arguments[i + (is_unpadded ? 1 : 0)].type, shape);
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
