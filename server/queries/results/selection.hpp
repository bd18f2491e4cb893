// What a question is about: a kernel version, a problem, and some platforms.
#pragma once

#include "server/store/kernels.hpp"
#include "server/store/measurements.hpp"

namespace crosstune::queries {

struct Selection {
    store::StoredKernel stored;
    Problem problem;
    /// One for each platform that has anything.
    std::vector<store::Series> series;
    /// Platforms that were asked for and have nothing.
    std::vector<std::string> absent;
};

/// As `parse_problem`. `none` asks for imported results that have no sizes, where "" asks for the
/// default.
Problem asked_problem(const std::string& text);

/// No `platforms` means all. Throws NotFound for an unknown kernel, and InputError for an unknown
/// size or platform. For `manifest`, see `with_manifest`.
Selection find_selection(store::Connection& db, const std::string& kernel, const Problem& problem,
                         const std::vector<std::string>& platforms = {},
                         const std::string& manifest = "");

/// The full name for a name, an alias, or a part that only one of the selected platforms has.
std::string resolve_platform(store::Connection& db, const Selection& selection,
                             const std::string& wanted);

} // namespace crosstune::queries
