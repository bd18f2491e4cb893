// The translation units that wrap a user's sources: macros before, a fixed entry point after.
#pragma once

#include "tuner/kernel/package.hpp"

namespace crosstune {

struct Unit {
    bool is_c = false;
    /// Headers that no setting can affect, and that can therefore be precompiled.
    std::string preamble;
    std::string body;
};

/// Exports `crosstune_entry`. Settings that differ only at launch give equal units.
std::vector<Unit> variant_units(const Package& package, const Problem& problem,
                                const Settings& settings);

/// Exports `crosstune_init` and `crosstune_reference`, as far as the kernel has them.
std::vector<Unit> support_units(const Package& package, const Problem& problem,
                                const Settings& settings);

} // namespace crosstune
