// What settings come to on a given platform.
#pragma once

#include "schema/platform.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::space {

/// Of all settings that give the same launch on the platform, the one that is measured.
Settings representative(const Kernel& whole, const Problem& problem, const Platform& platform,
                        const Settings& settings);

struct Translation {
    Settings settings;
    /// Names that mean nothing on the destination.
    std::vector<std::string> dropped;
    /// Names that the source lacks, which take the default.
    std::vector<std::string> defaulted;
    /// Names whose value became one that gives the same launch.
    std::vector<std::string> equivalent;
};

/// Carries one platform's settings over to another.
Translation translate(const Kernel& whole, const Problem& problem, const Platform& destination,
                      const Settings& settings);

/// Whether `representative` may change any settings. `kernel` is as one back end has it.
bool has_equivalents(const Kernel& kernel);

/// `default_settings`, as the platform measures them. Nothing if the problem has no valid settings.
std::optional<Settings> measured_default(const Kernel& kernel, const Problem& problem,
                                         const Platform& platform);

} // namespace crosstune::space
