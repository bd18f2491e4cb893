#pragma once

#include "tuner/search/sources.hpp"

namespace crosstune::search {

/// A model of performance over the whole space: a Gaussian process, and with sources also a
/// weighted sum of their estimates. The weights start out equal and are inferred from the results,
/// so a source counts for as much as it has predicted them.
class Surrogate {
public:
    /// `sources` may be null. It and the features must outlive the surrogate.
    Surrogate(const Features& features, Sources* sources);

    /// `results` is all of the `told` so far, or a selection.
    void fit(const std::vector<const Observation*>& results,
             const std::vector<space::Point>& pending, std::size_t told);

    /// The higher, the more worth measuring: the expected improvement on the best result.
    [[nodiscard]] std::vector<double> acquisition(const std::vector<space::Point>& points) const;

private:
    [[nodiscard]] Priors priors() const;
    /// Returns the value that is expected there before any result.
    double append_site(const space::Point& point, Sites& sites) const;
    [[nodiscard]] std::vector<double>
    values_of(const std::vector<const Observation*>& results) const;

    const Features& features_;
    Sources* sources_;
    GaussianProcess process_;
    bool is_fitted_ = false;
    std::optional<double> best_value_;
    std::size_t told_ = 0;
    /// How fast the amplitude falls with oddness. It fades as results arrive.
    double dullness_;
};

} // namespace crosstune::search
