#pragma once

#include "tuner/search/gaussian_process.hpp"
#include "tuner/space/space.hpp"

namespace crosstune::search {

/// The coordinates by which a model tells how alike two points are. Each parameter gives whether
/// its values differ at all; a numeric one also their order, and whether they are powers of two.
/// Parameters that are the axes of one shape, such as `tile_x` and `tile_y`, also give their
/// product. The trends are what a model may follow across the whole space: a constant, the oddness,
/// and a slope along each numeric parameter.
class Features {
public:
    explicit Features(const std::vector<Parameter>& parameters);

    /// How much each coordinate is expected to matter.
    [[nodiscard]] const std::vector<Prior>& weights() const { return weights_; }
    /// How much each trend is expected to matter, given the variance of all `slopes` together.
    [[nodiscard]] std::vector<Prior> trends(double slopes) const;
    /// The coordinates, and then the trends.
    void append(const space::Point& point, Sites& sites) const;
    /// How many of its sizes are not powers of two, where they could be. Small ones count less.
    [[nodiscard]] float oddness(const space::Point& point) const;
    /// Each numeric parameter adds 1 at either end of its range, and 0 in the middle.
    [[nodiscard]] float extremity(const space::Point& point) const;

private:
    /// What a parameter adds to a coordinate, for each of its values.
    struct Term {
        std::size_t parameter;
        std::vector<float> amounts;
    };

    void add(std::vector<Term> terms, double weight);
    void add_parameter(std::size_t position, const Parameter& parameter);
    void add_products(const std::vector<Parameter>& parameters);

    std::vector<std::vector<Term>> coordinates_;
    std::vector<Prior> weights_;
    std::vector<Term> odd_;
    /// From -1 for the least value to 1 for the greatest.
    std::vector<Term> slopes_;
};

} // namespace crosstune::search
