#include "tuner/lookup/writing/descriptions.hpp"

#include "tuner/kernel/backends.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/kernel/portable/portable_settings.hpp"

#include <algorithm>
#include <functional>

namespace crosstune::lookup {
namespace {

std::string bracketed(const expression::Expression& expression) {
    return "(" + expression.text() + ")";
}

void add_needs(const LaunchRule& launch, const std::string& steps, std::vector<Need>& needs) {
    std::string threads = "1";
    for (std::size_t d = 0; d < launch.axes.size(); ++d) {
        const AxisRule& axis = launch.axes[d];
        const std::string along(1, "xyz"[d]);
        if (axis.block) {
            needs.push_back({"block_" + along, axis.block->text(), steps});
            threads += " * " + bracketed(*axis.block);
        }
        if (axis.size) {
            std::string blocks = bracketed(*axis.size);
            for (const expression::Expression& divisor : axis.divisors) {
                blocks += " / (" + bracketed(divisor) + " // 1)";
            }
            needs.push_back({"grid_" + along, blocks, steps});
        }
    }
    needs.push_back({"threads", threads, steps});
    if (launch.shared_bytes) {
        needs.push_back({"shared_bytes", launch.shared_bytes->text(), steps});
    }
}

SpaceDescription describe_space(const Kernel& kernel, Backend backend) {
    SpaceDescription space{.stated_default = kernel.stated_default};
    for (const Parameter& parameter : kernel.parameters) {
        space.parameters.push_back({parameter.name, parameter.values, parameter.preferred,
                                    parameter.is_macro,
                                    is_portable_setting(kernel, parameter.name) &&
                                        is_applied_at_launch(parameter.name, backend),
                                    parameter.is_used});
    }
    for (const expression::Expression& constraint : kernel.constraints) {
        space.constraints.push_back(constraint.text());
    }
    if (kernel.device) {
        for (const Stage& stage : kernel.device->stages) {
            for (const LaunchRule& launch : stage.launches) {
                add_needs(launch, stage.repeat ? stage.repeat->text() : "1", space.needs);
            }
        }
    } else if (is_portable(kernel) && runs_cuda(backend)) {
        space.needs.push_back({"threads", "threads"});
    }
    return space;
}

} // namespace

std::vector<SpaceDescription> describe_spaces(const Kernel& whole) {
    std::vector<SpaceDescription> spaces;
    std::map<const Kernel*, std::size_t> positions;
    // A look-up that names no back end takes the first, which should rather not be one that
    // offloads.
    std::vector<Backend> backends = all_backends();
    std::ranges::sort(backends, {}, [](Backend one) { return std::pair(offloads(one), one); });
    for (const Backend backend : backends) {
        const Kernel& kernel = kernel_on(whole, backend);
        if (!runs_on(kernel.language, backend)) {
            continue;
        }
        const auto [position, is_new] = positions.emplace(&kernel, spaces.size());
        if (is_new) {
            spaces.push_back(describe_space(kernel, backend));
        }
        spaces[position->second].backends.push_back(backend);
    }
    return spaces;
}

PlatformDescription description_of(const Platform& platform) {
    return {.name = platform.name,
            .backend = platform.backend,
            .device = platform.device,
            .compiler = platform.compiler,
            .compiler_major = platform.compiler_major,
            .cores = platform.cores,
            .labelled = !platform.label.empty()};
}

} // namespace crosstune::lookup
