// The regression behind the `model` strategy.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

namespace crosstune::search {

/// A normal prior on the logarithm of a hyperparameter.
struct Prior {
    double mean = 0;
    double spread = 1;
};

/// Within a factor of three or so.
inline Prior about(double value) { return {std::log(value), 1}; }

/// The covariance of two sites a and b is
///     signal * a.amplitude * b.amplitude * exp(-sum(weight * min(|a.x - b.x|, 1)))
///     + sum(trend * a.t * b.t),
/// with a weight for each coordinate x and a variance for each trend t, and noise on the diagonal.
struct Priors {
    std::vector<Prior> weights;
    std::vector<Prior> trends;
    Prior signal;
    Prior noise;
};

/// Sites one after another, each as its coordinates, its trends and its amplitude.
using Sites = std::vector<float>;

/// What the process expects at one site, and its standard deviation.
struct Prediction {
    float mean = 0;
    float deviation = 0;
};

/// Regression with a mean of zero, whose hyperparameters are learned from the data.
class GaussianProcess {
public:
    explicit GaussianProcess(const Priors& priors);
    GaussianProcess(GaussianProcess&&) noexcept;
    GaussianProcess& operator=(GaussianProcess&&) noexcept;
    ~GaussianProcess();

    /// Moves the hyperparameters `steps` steps towards the most probable, from where they are.
    /// Sites beyond the last value are about to be measured: they lower deviations only.
    void fit(const Sites& sites, const std::vector<double>& values, int steps);

    /// The means alone are far cheaper.
    [[nodiscard]] std::vector<Prediction> predict(const Sites& sites,
                                                  bool with_deviations = true) const;
    /// For each fitted value, its difference from what the others predict.
    [[nodiscard]] std::vector<double> left_out_errors() const;
    [[nodiscard]] std::vector<double> log_weights() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace crosstune::search
