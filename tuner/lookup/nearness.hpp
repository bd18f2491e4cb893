// How alike two problems, or two platforms, are.
#pragma once

#include "schema/settings_file.hpp"

#include <array>

namespace crosstune::lookup {

/// In doublings, each size an axis of its own: 1024x16 is far from 128x128. Nothing if the sizes
/// have different names.
std::optional<double> problem_distance(const Problem& a, const Problem& b);

/// `same_family`: the devices' names share a word, or one vendor's back end drives both.
enum class Similarity : std::uint8_t { same_family, same_device };
inline std::vector<std::string> names_of_values(Similarity /*tag*/) {
    return {"same_family", "same_device"};
}

struct Likeness {
    Similarity similarity = Similarity::same_family;
    /// What orders platforms of one similarity, the weightiest first.
    std::array<double, 5> closeness{};

    auto operator<=>(const Likeness&) const = default;
};

/// Nothing if they are unrelated.
std::optional<Likeness> likeness_of(const PlatformDescription& a, const PlatformDescription& b);

/// The platform that has the name or alias. If no name is given: one that agrees with all that is.
/// Null if there is none. Of several, it prefers those that `preferred` names.
const PlatformDescription* recognise(const PlatformDescription& wanted,
                                     const std::vector<PlatformDescription>& platforms,
                                     const std::vector<std::string>& preferred = {});

/// Its name, or else its description.
std::string title_of(const PlatformDescription& platform);

} // namespace crosstune::lookup
