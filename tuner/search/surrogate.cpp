#include "tuner/search/surrogate.hpp"

#include "tuner/search/moments.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace crosstune::search {
namespace {

// Values are in standard deviations of the results, and variances in their squares.

/// Sizes that are powers of two fit warps, vectors and cache lines more often than others do. So
/// the others are expected to be worse, and at first also less likely to surprise.
constexpr double cost_of_oddness = 0.3;
constexpr double dullness_of_oddness = 0.55;
constexpr double results_to_halve_dullness = 45;
/// From a point that all sources find worthless to one that is the best for them all.
constexpr double value_of_estimate = 4.5;
/// The sources' picks are much alike, so their spread alone would understate that of the space.
/// This much spread in performance counts as so many further results.
constexpr double usual_spread = 0.15;
constexpr double usual_spread_weight = 0.5;

/// Times the worst correct result.
constexpr double failure_cost = 1.1;
/// A process that is fitted to the points it chose itself is too sure of the others.
constexpr double cold_exploration = 1.5;

/// How many steps the hyperparameters may take in one fit, times the square of the results' number.
constexpr std::size_t fitting_effort = 20'000;

double expected_improvement(double lead, double deviation) {
    const double z = lead / deviation;
    return lead * std::erfc(-z / std::numbers::sqrt2) / 2 +
           deviation * std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
}

} // namespace

Surrogate::Surrogate(const Features& features, Sources* sources)
    : features_(features), sources_(sources), process_(priors()), dullness_(dullness_of_oddness) {}

/// Sources add trends: the mean estimate, and each one's departure from it.
Priors Surrogate::priors() const {
    Priors priors{.weights = features_.weights(),
                  .trends = features_.trends(sources_ != nullptr ? 0.05 : 0.5),
                  .signal = about(1.5),
                  .noise = Prior{-5.5, 1.5}};
    if (sources_ != nullptr) {
        priors.weights = sources_->weights();
        priors.signal = about(0.5);
        priors.trends.push_back(about(3));
        priors.trends.resize(priors.trends.size() + sources_->size(),
                             about(2.5 / static_cast<double>(sources_->size())));
    }
    return priors;
}

double Surrogate::append_site(const space::Point& point, Sites& sites) const {
    const float oddness = features_.oddness(point);
    features_.append(point, sites);
    const auto amplitude = static_cast<float>(std::exp(-dullness_ * oddness));
    if (sources_ == nullptr) {
        sites.push_back(amplitude);
        return -cost_of_oddness * oddness;
    }
    const std::vector<float>& estimates = sources_->estimates(point);
    const float shared =
        std::reduce(estimates.begin(), estimates.end()) / static_cast<float>(estimates.size());
    sites.push_back(shared - 0.5F);
    for (const float estimate : estimates) {
        sites.push_back(estimate - shared);
    }
    // Platforms differ by ratios, so they differ most where performance is high. An estimate that
    // is predicted has an error of its own besides.
    const float predicted = 1 - sources_->share_measured(point);
    sites.push_back(amplitude * (0.575F + 0.5F * shared) * (1 + predicted) / 2);
    return value_of_estimate * shared - cost_of_oddness * oddness;
}

/// Standardised merit, which is half performance and half rank. The rank keeps results apart when
/// one dwarfs the rest. Both are squared, to stretch the differences among good points and flatten
/// those among bad. A failure counts as just below the worst result, which steers the search away
/// without a cliff.
std::vector<double> Surrogate::values_of(const std::vector<const Observation*>& results) const {
    double highest = 0;
    for (const Observation* result : results) {
        highest = std::max(highest, result->cost.value_or(highest));
    }
    std::vector<double> costs;
    for (const Observation* result : results) {
        costs.push_back(result->cost.value_or(highest > 0 ? highest * failure_cost : 1));
    }
    std::vector<double> sorted = costs;
    std::ranges::sort(sorted);
    const auto count = static_cast<double>(costs.size());
    std::vector<double> values;
    for (const double cost : costs) {
        const double performance = sorted.front() / cost;
        const double rank =
            static_cast<double>(sorted.end() - std::ranges::lower_bound(sorted, cost)) / count;
        values.push_back((performance * performance + rank * rank) / 2);
    }
    const Moments moments = moments_of(values);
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
    dullness_ = dullness_of_oddness /
                (1 + std::pow(static_cast<double>(told) / results_to_halve_dullness, 2));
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
        const double deviation =
            predictions[i].deviation * (sources_ != nullptr ? 1 : cold_exploration);
        scores[i] =
            best_value_ ? expected_improvement(mean - *best_value_, deviation) : mean + deviation;
    }
    return scores;
}

} // namespace crosstune::search
