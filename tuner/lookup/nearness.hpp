// How alike two problems, or two platforms, are.
#pragma once

#include "schema/settings_file.hpp"

#include <array>

namespace crosstune::lookup {

/// Problems, placed so that their distances from another are quick to find. A distance is in
/// doublings, each size an axis of its own: 1024x16 is far from 128x128.
class ProblemMap {
public:
    /// Call `order` after the last.
    void add(const Problem& problem);
    void order();

private:
    friend class NearestProblems;

    /// Those whose sizes have the same names.
    struct Group {
        std::vector<std::size_t> positions;
        std::vector<Problem> problems;
        /// Each one's sizes in turn, in doublings.
        std::vector<double> places;
        /// Each one's place along one slanted line, in order. Two are no nearer than they are
        /// there.
        std::vector<std::pair<double, std::size_t>> along_line;
    };
    std::vector<Group> groups_;
    std::size_t count_ = 0;
};

/// Those of a map that can be compared with a problem: itself first, then by distance, then by
/// their sizes. They are ordered only as far as they are asked for. The arguments must outlive it.
class NearestProblems {
public:
    struct Near {
        /// In the order in which they were added.
        std::size_t position = 0;
        /// The square of the distance, and -1 for the problem itself.
        double squares = 0;
    };

    NearestProblems(const ProblemMap& map, const Problem& wanted);

    [[nodiscard]] std::size_t size() const {
        return group_ == nullptr ? 0 : group_->problems.size();
    }
    Near operator[](std::size_t rank) const;

private:
    /// These three have positions in the group.
    [[nodiscard]] Near distance_to(std::size_t position) const;
    [[nodiscard]] bool is_nearer(const Near& a, const Near& b) const;
    [[nodiscard]] Near find_first() const;

    const ProblemMap::Group* group_ = nullptr;
    const Problem& wanted_;
    std::vector<double> place_;
    Near first_;
    /// Empty until more than the first is asked for.
    mutable std::vector<Near> near_;
    mutable std::size_t ordered_ = 0;
};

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
