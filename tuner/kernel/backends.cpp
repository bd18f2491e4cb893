#include "tuner/kernel/backends.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune::inline kernel {

std::optional<std::string> obstacle_on(const Kernel& kernel, const Platform& platform) {
    const Kernel& here = kernel_on(kernel, platform.backend);
    if (is_region(here)) {
        return "a region runs only within its application; sweep that";
    }
    if (!runs_on(here.language, platform.backend)) {
        return fmt::format(R"(the back end {} does not run the language "{}")",
                           to_text(platform.backend), to_text(here.language));
    }
    if (here.array_library == ArrayLibrary::cupy && !runs_cuda(platform.backend)) {
        return "CuPy's arrays need a GPU";
    }
    if (is_fortran(here) && platform.compiler != "gcc" && platform.label.empty()) {
        return "it has no Fortran compiler";
    }
    return std::nullopt;
}

bool is_meant_for(const Kernel& kernel, const Platform& platform) {
    const Kernel& here = kernel_on(kernel, platform.backend);
    if (obstacle_on(kernel, platform) ||
        (contains(here.flags, "-fopenacc") && platform.compiler == "clang")) {
        return false;
    }
    return kernel.by_backend.contains(platform.backend) ||
           traits_of(here.language).usual_backend.value_or(platform.backend) == platform.backend;
}

std::vector<const Kernel*> kernels_by_backend(const Kernel& kernel) {
    std::vector<const Kernel*> kernels{&kernel};
    for (const auto& [backend, on_backend] : kernel.by_backend) {
        kernels.push_back(on_backend.get());
    }
    return kernels;
}

bool lists_anywhere(const Kernel& kernel, const std::string& name, const Value& value) {
    return std::ranges::any_of(kernels_by_backend(kernel), [&](const Kernel* on_backend) {
        const Parameter* parameter = find_parameter(*on_backend, name);
        return parameter != nullptr && contains(parameter->values, value);
    });
}

Settings resolve_only_anywhere(const Kernel& kernel, const Settings& only) {
    Settings resolved;
    for (const auto& held : only) {
        const Kernel* best_placed = &kernel;
        for (const Kernel* on_backend : kernels_by_backend(kernel)) {
            const Parameter* parameter = find_parameter(*on_backend, held.first);
            if (parameter != nullptr && find_parameter(*best_placed, held.first) == nullptr) {
                best_placed = on_backend;
            }
            if (parameter != nullptr &&
                std::ranges::count(parameter->values, to_text(held.second),
                                   [](const Value& value) { return to_text(value); }) > 0) {
                best_placed = on_backend;
                break;
            }
        }
        resolved.merge(resolve_only(*best_placed, {held}));
    }
    return resolved;
}

Settings known_to(const Kernel& kernel, Settings settings) {
    std::erase_if(settings, [&](const auto& entry) {
        return find_parameter(kernel, entry.first) == nullptr;
    });
    return settings;
}

} // namespace crosstune::inline kernel
