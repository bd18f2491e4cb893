#pragma once

#include "tuner/search/features.hpp"
#include "tuner/search/strategy.hpp"

namespace crosstune::search {

/// What other platforms, problems and versions have measured, as estimates for every point of a
/// space. A source's estimate is its performance there over its best: measured where it has the
/// point, and otherwise predicted by a model of its own. For one thread at a time.
class Sources {
public:
    /// The space must outlive it.
    explicit Sources(const space::Space& space);

    /// Each point comes once, and the best first. Returns false, and leaves the source out, if it
    /// cannot predict its own results from the settings: then it has nothing to teach.
    bool add(const std::vector<Observation>& history);

    [[nodiscard]] std::size_t size() const { return sources_.size(); }
    /// One for each source. Valid until the next call.
    const std::vector<float>& estimates(const space::Point& point);
    /// The share of the sources whose estimate there is measured.
    [[nodiscard]] float share_measured(const space::Point& point) const;
    /// Valid points that do well on the sources, where a search should look first.
    [[nodiscard]] const std::vector<space::Point>& best_points() const { return best_points_; }
    /// How much each coordinate mattered to the sources.
    [[nodiscard]] std::vector<Prior> weights() const;

private:
    struct Source {
        space::PointMap<float> measured;
        GaussianProcess model;
        double centre = 0;
        double scale = 1;
    };

    [[nodiscard]] Priors priors() const;
    double fit(Source& source, const std::vector<Observation>& history) const;
    [[nodiscard]] float estimate(const Source& source, const space::Point& point,
                                 const Sites& site) const;
    void append_site(const space::Point& point, Sites& sites) const;

    const space::Space& space_;
    Features features_;
    std::vector<Source> sources_;
    std::vector<space::Point> best_points_;
    space::PointMap<std::vector<float>> cached_;
};

} // namespace crosstune::search
