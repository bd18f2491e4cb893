// The translation units that wrap a user's sources. Each language has a folder here, which defines
// its `recipe_in`.
#pragma once

#include "agent/backends/recipe.hpp"
#include "tuner/kernel/device_program.hpp"
#include "tuner/package/package.hpp"

namespace crosstune::languages {

/// A kernel as it is on one back end, with a problem and settings.
struct Variant {
    const package::Package& package;
    Backend backend;
    const Problem& problem;
    const Settings& settings;
};

/// What to build of a kernel: the variant itself, or a reference that runs on the device.
struct Program {
    const std::vector<std::string>& sources;
    /// For a device kernel.
    const std::vector<Stage>& stages;
};

/// The program does not link unless each language but `command` defines this.
template <Language Which>
backends::Recipe recipe_in(const Variant& variant, const Program& program);

/// On the host it exports `crosstune_entry`. A portable kernel's on a GPU has the entry
/// `crosstune_plan`.
backends::Recipe variant_recipe(const Variant& variant);

/// For the host. It exports `crosstune_init`, `crosstune_reference` and `crosstune_check`, as far
/// as the kernel has them there; with none there is no recipe.
std::optional<backends::Recipe> support_recipe(const Variant& variant);

/// Nothing unless the reference is a device kernel.
std::optional<backends::Recipe> device_reference(const Variant& variant);

} // namespace crosstune::languages
