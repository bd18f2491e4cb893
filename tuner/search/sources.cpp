#include "tuner/search/sources.hpp"

#include "tuner/search/moments.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::search {
namespace {

constexpr std::size_t max_fitted = 160;
constexpr int fitting_steps = 15;
constexpr std::size_t best_points_each = 100;
constexpr std::size_t max_cached = 100'000;

/// A source has more results than a young search, so its weights are held less tightly.
constexpr double source_weight_spread = 1.2;
constexpr double source_slopes = 0.5;
/// A model pulls the ends of a range towards the mean, since it has results on one side only.
constexpr double gain_of_extremity = 0.02;

/// A source's model must explain this share of the variance of results that it is not shown.
/// With fewer results than these there is no telling, and the source is given its chance.
constexpr double least_explained = 0.15;
constexpr std::size_t least_judged = 30;

/// How far a search takes the sources' word for which parameters matter.
constexpr double weights_trusted = 0.25;

} // namespace

Sources::Sources(const space::Space& space) : space_(space), features_(space.parameters()) {}

Priors Sources::priors() const {
    Priors priors{features_.weights(), features_.trends(source_slopes), about(1), Prior{-3.5, 1.5}};
    for (Prior& weight : priors.weights) {
        weight.spread = source_weight_spread;
    }
    return priors;
}

void Sources::append_site(const space::Point& point, Sites& sites) const {
    features_.append(point, sites);
    sites.push_back(1);
}

/// It is fitted to the root of performance, which is less skewed. Returns the share explained.
double Sources::fit(Source& source, const std::vector<Observation>& history) const {
    Sites sites;
    std::vector<double> values;
    const std::size_t count = std::min(history.size(), max_fitted);
    for (std::size_t i = 0; i < count; ++i) {
        const space::Point& point = history[i * history.size() / count].point;
        append_site(point, sites);
        values.push_back(std::sqrt(source.measured.at(point)));
    }
    const Moments moments = moments_of(values);
    // A few results are likely a tuner's winners, and then the rest of the space is worse.
    source.centre = count < least_judged ? moments.mean / 2 : moments.mean;
    source.scale = std::sqrt(moments.variance + std::pow(moments.mean - source.centre, 2) + 1e-8);
    for (double& value : values) {
        value = (value - source.centre) / source.scale;
    }
    source.model.fit(sites, values, fitting_steps);
    return moments.variance > 1e-12 ? 1 - moments_of(source.model.left_out_errors()).variance : 0;
}

bool Sources::add(const std::vector<Observation>& history) {
    if (history.empty() || !history.front().cost) {
        return false;
    }
    Source source{.model = GaussianProcess(priors())};
    // Failures come last, and count as the worst result.
    double performance = 1;
    for (const Observation& result : history) {
        performance = result.cost ? *history.front().cost / *result.cost : performance;
        source.measured.emplace(result.point, performance);
    }
    if (fit(source, history) < least_explained && history.size() >= least_judged) {
        return false;
    }
    for (std::size_t i = 0; i < std::min(history.size(), best_points_each); ++i) {
        if (history[i].cost && space_.contains(history[i].point)) {
            best_points_.push_back(history[i].point);
        }
    }
    sources_.push_back(std::move(source));
    cached_.clear();
    return true;
}

std::vector<Prior> Sources::weights() const {
    std::vector<Prior> weights = features_.weights();
    for (const Source& source : sources_) {
        const std::vector<double> learned = source.model.log_weights();
        for (std::size_t i = 0; i < learned.size(); ++i) {
            weights[i].mean += weights_trusted * (learned[i] - features_.weights()[i].mean) /
                               static_cast<double>(size());
        }
    }
    return weights;
}

const std::vector<float>& Sources::estimates(const space::Point& point) {
    if (cached_.size() > max_cached) {
        cached_.clear();
    }
    const auto [entry, is_new] = cached_.try_emplace(point);
    if (is_new) {
        Sites site;
        append_site(point, site);
        for (const Source& source : sources_) {
            entry->second.push_back(estimate(source, point, site));
        }
    }
    return entry->second;
}

float Sources::share_measured(const space::Point& point) const {
    const auto count = std::ranges::count_if(
        sources_, [&](const Source& source) { return source.measured.contains(point); });
    return static_cast<float>(count) / static_cast<float>(size());
}

float Sources::estimate(const Source& source, const space::Point& point, const Sites& site) const {
    if (const auto found = source.measured.find(point); found != source.measured.end()) {
        return found->second;
    }
    const double root =
        source.centre + source.scale * source.model.predict(site, false).front().mean;
    const double gain = source.measured.size() < least_judged ? 0 : gain_of_extremity;
    return static_cast<float>((root > 0 ? root * root : 0) + gain * features_.extremity(point));
}

} // namespace crosstune::search
