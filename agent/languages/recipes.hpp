// The translation units that wrap a user's sources: macros before, fixed entry points after.
#pragma once

#include "tuner/package/package.hpp"

namespace crosstune {

struct Unit {
    enum class Kind : std::uint8_t { cpp, c, fortran, device };
    Kind kind = Kind::cpp;
    /// Headers that no setting can affect, and that can therefore be precompiled.
    std::string preamble;
    std::string body;
    /// In place of the two, a Fortran file of the kernel's.
    std::string file;
    /// For this unit alone, such as a Fortran file's macros.
    std::vector<std::string> flags;
    /// Those of a Fortran file that are called with no interface, and so with no check.
    std::vector<std::string> external_procedures;
};

/// What one library, or one device's code, is built from. Settings that differ only at launch give
/// equal recipes.
struct Recipe {
    std::vector<Unit> units;
    std::vector<std::string> flags;
    /// For a device: the functions that are asked for by name.
    std::vector<std::string> entries;

    [[nodiscard]] bool is_for_device() const { return units.front().kind == Unit::Kind::device; }
};

/// A kernel as it is on one back end, with a problem and settings.
struct Variant {
    const Package& package;
    Backend backend;
    const Problem& problem;
    const Settings& settings;
};

/// On the host it exports `crosstune_entry`, and on OpenMP target `crosstune_on_device` too.
Recipe host_variant(const Variant& variant);

/// A portable kernel's has the entry `crosstune_plan`.
Recipe device_variant(const Variant& variant);

inline Recipe variant_recipe(const Variant& variant) {
    const bool on_host =
        variant.backend == Backend::openmp || variant.backend == Backend::openmp_target;
    return on_host ? host_variant(variant) : device_variant(variant);
}

/// For the host. It exports `crosstune_init`, `crosstune_reference` and `crosstune_check`, as far
/// as the kernel has them there; with none there is no recipe.
std::optional<Recipe> support_recipe(const Variant& variant);

/// Nothing unless the reference is a device kernel.
std::optional<Recipe> device_reference(const Variant& variant);

/// The worker's own code on the device. The host has none.
std::optional<Recipe> tools_recipe(Backend backend);

} // namespace crosstune
