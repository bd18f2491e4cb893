#pragma once

#include "system/random.hpp"
#include "tuner/analysis/importance/point_table.hpp"

namespace crosstune::analysis {

/// A regression tree of efficiency. An ordered axis is split at a threshold, and any other into
/// two sets of its values.
class EfficiencyTree {
public:
    /// From at least one of the table's points, which it reorders. `random` breaks ties between
    /// axes, of which a few points give many.
    EfficiencyTree(const PointTable& table, std::span<std::uint32_t> points, Random& random);

    [[nodiscard]] double predict(std::span<const Level> row) const;

private:
    class Builder;

    struct Node {
        double mean = 0;
        /// The position of the first child, which the second follows; 0 in a leaf.
        std::uint32_t children = 0;
        std::uint32_t axis = 0;
        /// The first child takes the levels in `chosen`, or if that is empty, up to this one.
        Level threshold = 0;
        std::vector<Level> chosen;

        [[nodiscard]] bool goes_first(Level level) const;
    };

    std::vector<Node> nodes_;
};

} // namespace crosstune::analysis
