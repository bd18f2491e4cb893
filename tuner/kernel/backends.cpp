#include "tuner/kernel/backends.hpp"

#include <fmt/core.h>

namespace crosstune {

bool is_gpu_backend(Backend backend) { return backend == Backend::cuda || backend == Backend::hip; }

bool runs_on(Language language, Backend backend) {
    switch (language) {
    case Language::portable: return backend != Backend::opencl && backend != Backend::unknown;
    case Language::cuda:
    case Language::hip: return is_gpu_backend(backend);
    case Language::opencl: return backend == Backend::opencl;
    case Language::command: return backend != Backend::unknown;
    default: return backend == Backend::openmp || backend == Backend::openmp_target;
    }
}

std::optional<std::string> obstacle_on(const Kernel& kernel, const Platform& platform) {
    const Kernel& here = kernel_on(kernel, platform.backend);
    if (!runs_on(here.language, platform.backend)) {
        return fmt::format(R"(the back end {} does not run the language "{}")",
                           to_text(platform.backend), to_text(here.language));
    }
    if (here.language == Language::fortran && platform.compiler != "gcc" &&
        platform.label.empty()) {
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
    if (kernel.by_backend.contains(platform.backend)) {
        return true;
    }
    if (here.language == Language::hip) {
        return platform.backend == Backend::hip;
    }
    return is_device_language(here.language) || platform.backend == Backend::openmp;
}

std::vector<const Kernel*> forms_of(const Kernel& kernel) {
    std::vector<const Kernel*> forms{&kernel};
    for (const auto& [backend, form] : kernel.by_backend) {
        forms.push_back(form.get());
    }
    return forms;
}

} // namespace crosstune
