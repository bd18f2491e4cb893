// The launches of a `cuda`, `hip` or `opencl` kernel.
#pragma once

#include "tuner/kernel/kernel.hpp"

#include <array>

namespace crosstune::inline kernel {

/// The grid has `size` over the product of the divisors, rounded up, blocks along it.
struct AxisRule {
    std::optional<expression::Expression> block;
    std::optional<expression::Expression> size;
    std::vector<expression::Expression> divisors;
};

/// One of the kernel's arguments, or with a `value`, a scalar of this launch alone.
struct ArgumentRule {
    std::size_t position = 0;
    ElementType type = ElementType::i32;
    std::optional<expression::Expression> value;
};

/// Expressions are of the problem's sizes, the parameters and then `step`.
struct LaunchRule {
    /// A parameter's name in it stands for the value, as in `blur<tile>`.
    std::string entry;
    std::array<AxisRule, 3> axes;
    std::optional<expression::Expression> shared_bytes;
    std::vector<ArgumentRule> arguments;
    /// The entry is a host function, which makes launches of its own. It has no axes.
    bool is_host_call = false;
};

/// Launches that run in order, once or for each `step` below `repeat`.
struct Stage {
    std::optional<expression::Expression> repeat;
    std::vector<LaunchRule> launches;
};

inline bool is_host_call(const std::vector<Stage>& stages) {
    return !stages.empty() && stages.front().launches.front().is_host_call;
}

struct DeviceProgram {
    std::vector<Stage> stages;
    /// Empty unless the reference is a device kernel.
    std::vector<Stage> reference;
    /// The source may use the macros that Kernel Tuner defines.
    bool follows_kernel_tuner = false;
    std::vector<std::string> warnings;
};

struct Geometry {
    std::array<std::int64_t, 3> grid{1, 1, 1};
    std::array<std::int64_t, 3> block{1, 1, 1};
    std::int64_t shared_bytes = 0;
};

struct LaunchArgument {
    std::size_t position = 0;
    ElementType type = ElementType::i32;
    std::optional<Value> scalar;
};

struct Launch {
    std::string entry;
    Geometry geometry;
    std::vector<LaunchArgument> arguments;
};

inline constexpr std::int64_t max_launches = 200'000;

/// In order, without those whose grid is empty. Throws InputError.
std::vector<Launch> launches_of(const std::vector<Stage>& stages, const Kernel& kernel,
                                const Problem& problem, const Settings& settings);

/// The distinct functions that the stages launch, as the source spells them.
std::vector<std::string> entries_of(const std::vector<Stage>& stages, const Settings& settings);

/// The arguments that a launch gets unless it lists its own: all that a function can be passed.
std::vector<ArgumentRule> usual_arguments(const Kernel& kernel);

/// Whether the file is C or C++ for the host, beside a device kernel's own sources.
bool is_host_source(const Kernel& kernel, const std::string& path);

} // namespace crosstune::inline kernel
