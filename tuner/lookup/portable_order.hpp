// Which of a problem's settings do best over its platforms.
#pragma once

#include "schema/settings_file.hpp"

namespace crosstune::lookup {

/// The results that an answer rests on.
struct Origin {
    std::vector<std::string> platforms;
    /// Of the oldest.
    std::optional<std::string> measured_at;

    void add(const Outcome& outcome);
};

struct PortableOrder {
    /// Of the settings that work somewhere, the most portable first.
    std::vector<std::size_t> positions;
    Origin of_first;
};

/// Both leave out the platform `without`.
PortableOrder portable_order(const SettingsFile& file, const ProblemOutcomes& problem,
                             const std::string& without);
/// The platforms on which the settings at that position work.
Origin origin_of(const ProblemOutcomes& problem, std::size_t settings, const std::string& without);

} // namespace crosstune::lookup
