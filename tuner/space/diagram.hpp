#pragma once

#include "tuner/space/point.hpp"

#include <optional>

namespace crosstune::space {

class Constraints;

/// A set of points as a layered graph: a point is a path, with an edge for each parameter.
/// Beginnings that no later constraint can tell apart share a node, so a graph of some thousand
/// nodes can count, index and sample 10^15 points.
class Diagram {
public:
    /// Nothing if the graph would outgrow about 200 MB. Throws InputError at a faulty point.
    static std::optional<Diagram> of(const Constraints& constraints);
    /// Of at least one point.
    static Diagram of(std::vector<Point> points);

    /// Exact below 2^53.
    [[nodiscard]] double count() const { return layers_.front().paths.front(); }
    /// Points are in lexicographic order.
    [[nodiscard]] Point at(double position) const;
    [[nodiscard]] Point sample(Random& random) const;
    [[nodiscard]] bool contains(const Point& point) const;

private:
    class Builder;

    struct Edge {
        std::uint32_t digit;
        std::uint32_t child;
    };
    struct Layer {
        /// The edges of node i run from `first[i]` to `first[i + 1]`, by ascending digit.
        std::vector<std::uint32_t> first{0};
        std::vector<Edge> edges;
        /// From each node to the end.
        std::vector<double> paths;
    };

    Diagram() = default;
    /// `ends` has a 1 for each node of the last layer that counts.
    void count_paths(std::vector<double> ends);
    /// Takes the edge whose paths hold `position`, and makes that a position among them.
    [[nodiscard]] Edge follow(std::size_t depth, std::uint32_t node, double& position) const;

    std::vector<Layer> layers_;
};

} // namespace crosstune::space
