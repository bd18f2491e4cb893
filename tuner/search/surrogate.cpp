#include "tuner/search/surrogate.hpp"

#include "tuner/search/moments.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace crosstune::search {
namespace {

// Values are in standard deviations of the results, and variances in their squares.

/// Squared performance stretches the differences among good points, and flattens those among bad.
constexpr double cold_power = 2;
/// Sizes that are powers of two fit warps, vectors and cache lines more often than others do.
constexpr double cost_of_oddness = 0.25;
/// From a point that all sources find worthless to one that is the best for them all.
constexpr double value_of_estimate = 5;
/// The sources' picks are much alike, so their spread alone would understate that of the space.
/// This much spread in performance counts as so many further results.
constexpr double usual_spread = 0.2;
constexpr double usual_spread_weight = 4;

/// Times the worst correct result.
constexpr double failure_cost = 1.1;
/// A process that is fitted to the points it chose itself is too sure of the others.
constexpr double exploration = 1.25;

/// How many steps the hyperparameters may take in one fit, times the square of the results' number.
constexpr std::size_t fitting_effort = 20'000;

double expected_improvement(double lead, double deviation) {
    const double z = lead / deviation;
    return lead * std::erfc(-z / std::numbers::sqrt2) / 2 +
           deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

} // namespace

Surrogate::Surrogate(const Features& features, Sources* sources)
    : features_(features), sources_(sources), process_(priors()) {}

/// The trends are a constant, the oddness, the mean estimate, and each one's departure from it.
Priors Surrogate::priors() const {
    Priors priors{.weights = features_.weights(),
                  .trends = {Prior{0, 0.1}, about(0.05)},
                  .signal = about(1),
                  .noise = Prior{-4.5, 1.5}};
    if (sources_ != nullptr) {
        priors.weights = sources_->weights();
        priors.signal = about(0.2);
        priors.trends.push_back(about(4));
        priors.trends.resize(priors.trends.size() + sources_->size(),
                             about(6 / static_cast<double>(sources_->size())));
    }
    return priors;
}

double Surrogate::append_site(const space::Point& point, Sites& sites) const {
    const float oddness = features_.oddness(point);
    features_.append(point, sites);
    sites.insert(sites.end(), {1, oddness});
    if (sources_ == nullptr) {
        sites.push_back(1);
        return -cost_of_oddness * oddness;
    }
    const std::vector<float>& estimates = sources_->estimates(point);
    const float shared =
        std::reduce(estimates.begin(), estimates.end()) / static_cast<float>(estimates.size());
    sites.push_back(shared - 0.5F);
    for (const float estimate : estimates) {
        sites.push_back(estimate - shared);
    }
    // Platforms differ by ratios, so they differ most where performance is high.
    sites.push_back(0.5F + 0.65F * shared);
    return value_of_estimate * shared - cost_of_oddness * oddness;
}

/// Standardised performance. A failure counts as just below the worst result, which steers the
/// search away without a cliff that would dwarf all else.
std::vector<double> Surrogate::values_of(const std::vector<const Observation*>& results) const {
    double lowest = HUGE_VAL;
    double highest = 0;
    for (const Observation* result : results) {
        lowest = std::min(lowest, result->cost.value_or(lowest));
        highest = std::max(highest, result->cost.value_or(highest));
    }
    std::vector<double> values;
    for (const Observation* result : results) {
        const double cost = result->cost.value_or(highest * failure_cost);
        values.push_back(
            highest == 0 ? 0 : std::pow(lowest / cost, sources_ != nullptr ? 1 : cold_power));
    }
    const Moments moments = moments_of(values);
    const auto count = static_cast<double>(values.size());
    const double further = sources_ != nullptr ? usual_spread_weight : 1e-4;
    const double spread = std::sqrt(
        (count * moments.variance + further * usual_spread * usual_spread) / (count + further));
    for (double& value : values) {
        value = (value - moments.mean) / spread;
    }
    return values;
}

void Surrogate::fit(const std::vector<const Observation*>& results,
                    const std::vector<space::Point>& pending, std::size_t told) {
    Sites sites;
    std::vector<double> expected;
    for (const Observation* result : results) {
        expected.push_back(append_site(result->point, sites));
    }
    for (const space::Point& point : pending) {
        append_site(point, sites);
    }
    std::vector<double> surprises = values_of(results);
    // Results say nothing of their own level, so they are put where they were expected to be.
    const double level = moments_of(expected).mean;
    for (std::size_t i = 0; i < results.size(); ++i) {
        surprises[i] += level;
        best_value_ = i == 0 ? surprises[i] : std::max(*best_value_, surprises[i]);
        surprises[i] -= expected[i];
    }
    const std::size_t count = results.size();
    const std::size_t steps =
        count < 2 || told == told_
            ? 0
            : std::min({told - told_ + 2, fitting_effort / (count * count) + 1, std::size_t{20}});
    told_ = told;
    is_fitted_ = !sites.empty();
    if (is_fitted_) {
        process_.fit(sites, surprises, static_cast<int>(steps));
    }
}

std::vector<double> Surrogate::acquisition(const std::vector<space::Point>& points) const {
    Sites sites;
    std::vector<double> scores;
    for (const space::Point& point : points) {
        scores.push_back(append_site(point, sites));
    }
    if (!is_fitted_) {
        return scores;
    }
    const std::vector<Prediction> predictions = process_.predict(sites);
    for (std::size_t i = 0; i < points.size(); ++i) {
        const double mean = scores[i] + predictions[i].mean;
        const double deviation = predictions[i].deviation * exploration;
        scores[i] =
            best_value_ ? expected_improvement(mean - *best_value_, deviation) : mean + deviation;
    }
    return scores;
}

} // namespace crosstune::search
