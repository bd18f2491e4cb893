// How large the values of an array are.
#pragma once

#include "agent/arrays/element.hpp"
#include "tuner/kernel/kernel.hpp"

namespace crosstune::arrays {

class Magnitudes {
public:
    Magnitudes(ElementType type, const std::byte* dense, std::int64_t count);

    /// That which this share of the values stay below, rounded up to a power of 2. Zeros are left
    /// out, and with nothing else it is 0.
    [[nodiscard]] double quantile(double share) const { return quantile_in(1, binades - 1, share); }

    /// For each binade, the size of the large values in its group. Values that a factor of 1,000
    /// or more parts from all others are a group of their own, as a marker for "infinite" is, or a
    /// field in other units. Zeros go with the smallest group.
    [[nodiscard]] ByBinade scales() const;

    /// For each binade, the largest of `values` among it, those below it, and as many above it in
    /// its group as make a fair sample.
    [[nodiscard]] ByBinade pooled(const ByBinade& values) const;

private:
    [[nodiscard]] double quantile_in(std::size_t begin, std::size_t end, double share) const;
    [[nodiscard]] std::int64_t count_in(std::size_t begin, std::size_t end) const;

    std::array<std::int64_t, binades> counts_{};
};

} // namespace crosstune::arrays
