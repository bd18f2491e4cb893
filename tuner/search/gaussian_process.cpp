#include "tuner/search/gaussian_process.hpp"

#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Cholesky>

namespace crosstune::search {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::MatrixXf;
using Eigen::VectorXd;
using Eigen::VectorXf;
using Site = Eigen::Ref<const VectorXf>;

/// Keeps the covariance positive definite, whatever the noise is fitted to.
constexpr double jitter = 1e-4;
/// About how far one step moves the logarithm of a hyperparameter.
constexpr double stride = 0.3;

} // namespace

class GaussianProcess::State {
public:
    explicit State(const Priors& priors)
        : coordinates_(std::ssize(priors.weights)), trends_(std::ssize(priors.trends)),
          width_(coordinates_ + trends_ + 1), priors_(priors.weights), logs_(width_ + 1),
          pace_(ArrayXd::Constant(width_ + 1, -1)) {
        priors_.insert(priors_.end(), priors.trends.begin(), priors.trends.end());
        priors_.push_back(priors.signal);
        priors_.push_back(priors.noise);
        for (Index i = 0; i < logs_.size(); ++i) {
            logs_[i] = priors_[i].mean;
        }
    }

    void fit(const Sites& sites, const std::vector<double>& values, int steps) {
        const Index count = std::ssize(values);
        const Eigen::Map<const VectorXd> targets(values.data(), count);
        sites_ = as_columns(sites).leftCols(count).transpose();
        for (int step = 0; step < steps; ++step) {
            factorise();
            climb(gradient(targets));
        }
        sites_ = as_columns(sites).transpose();
        factorise();
        MatrixXd solved = MatrixXd::Zero(sites_.rows(), 1);
        solved.col(0).head(count) = targets;
        factor_.matrixL().solveInPlace(solved);
        solved.bottomRows(sites_.rows() - count).setZero();
        factor_.matrixU().solveInPlace(solved);
        coefficients_ = solved.cast<float>();
        lower_ = factor_.matrixLLT().cast<float>();
    }

    [[nodiscard]] std::vector<Prediction> predict(const Sites& sites, bool with_deviations) const {
        const auto asked = as_columns(sites);
        std::vector<Prediction> predictions(asked.cols());
        MatrixXf cross(sites_.rows(), asked.cols());
        for (Index j = 0; j < asked.cols(); ++j) {
            local_covariance(asked.col(j), cross.col(j));
            for (Index t = coordinates_; t < coordinates_ + trends_; ++t) {
                cross.col(j) += sites_.col(t) * (scales_[t] * asked(t, j));
            }
            predictions[j].mean = cross.col(j).dot(coefficients_);
        }
        if (with_deviations && asked.cols() > 0) {
            lower_.triangularView<Eigen::Lower>().solveInPlace(cross);
            for (Index j = 0; j < asked.cols(); ++j) {
                const float prior = asked.col(j)
                                        .tail(trends_ + 1)
                                        .cwiseAbs2()
                                        .dot(scales_.segment(coordinates_, trends_ + 1));
                predictions[j].deviation =
                    std::sqrt(std::max(prior - cross.col(j).squaredNorm(), 1e-8F));
            }
        }
        return predictions;
    }

    [[nodiscard]] std::vector<double> left_out_errors() const {
        const VectorXd errors = coefficients_.cast<double>().cwiseQuotient(precision().diagonal());
        return {errors.begin(), errors.end()};
    }

    [[nodiscard]] std::vector<double> log_weights() const {
        return {logs_.begin(), logs_.begin() + coordinates_};
    }

private:
    [[nodiscard]] Eigen::Map<const MatrixXf> as_columns(const Sites& sites) const {
        return {sites.data(), width_, std::ssize(sites) / width_};
    }

    [[nodiscard]] auto distances(Index coordinate, float from, Index count) const {
        return (sites_.col(coordinate).tail(count).array() - from).abs().min(1.0F);
    }

    /// Without the trends, with as many of the last sites as `out` has room for.
    void local_covariance(const Site& site, Eigen::Ref<VectorXf> out) const {
        out.setZero();
        for (Index c = 0; c < coordinates_; ++c) {
            out.array() -= scales_[c] * distances(c, site[c], out.size());
        }
        // Far smaller numbers become denormal on the way, which is slow.
        out.array() = out.array().max(-15.0F).exp() *
                      sites_.col(width_ - 1).tail(out.size()).array() *
                      (scales_[width_ - 1] * site[width_ - 1]);
    }

    void factorise() {
        const Index count = sites_.rows();
        scales_ = logs_.exp().cast<float>();
        local_.resize(count, count);
        MatrixXd covariance(count, count);
        for (Index j = 0; j < count; ++j) {
            const Index below = count - j;
            local_covariance(sites_.row(j).transpose(), local_.col(j).tail(below));
            covariance.col(j).tail(below) = local_.col(j).tail(below).cast<double>();
            for (Index t = coordinates_; t < coordinates_ + trends_; ++t) {
                covariance.col(j).tail(below) +=
                    sites_.col(t).tail(below).cast<double>() * (double{scales_[t]} * sites_(j, t));
            }
            covariance(j, j) += scales_[width_] + jitter * covariance(j, j);
        }
        factor_.compute(covariance);
    }

    [[nodiscard]] MatrixXd precision() const {
        MatrixXd inverse = MatrixXd::Identity(sites_.rows(), sites_.rows());
        factor_.matrixL().solveInPlace(inverse);
        factor_.matrixU().solveInPlace(inverse);
        return inverse;
    }

    /// Of the log likelihood: half the trace of (a a' - inverse(K)) dK, where K a = targets.
    [[nodiscard]] ArrayXd gradient(const VectorXd& targets) const {
        const Index count = sites_.rows();
        const MatrixXd inverse = precision();
        const VectorXd solved = inverse * targets;
        ArrayXd slopes = ArrayXd::Zero(logs_.size());
        VectorXf terms(count);
        for (Index j = 0; j < count; ++j) {
            const Index below = count - j;
            auto term = terms.head(below).array();
            term = (solved.tail(below) * solved[j] - inverse.col(j).tail(below)).cast<float>();
            term[0] /= 2;
            slopes[width_] += term[0] * scales_[width_];
            term *= local_.col(j).tail(below).array();
            slopes[width_ - 1] += term.sum();
            for (Index c = 0; c < coordinates_; ++c) {
                slopes[c] -= scales_[c] * (term * distances(c, sites_(j, c), below)).sum();
            }
        }
        for (Index t = coordinates_; t < coordinates_ + trends_; ++t) {
            const VectorXd trend = sites_.col(t).cast<double>();
            slopes[t] =
                scales_[t] * (std::pow(trend.dot(solved), 2) - trend.dot(inverse * trend)) / 2;
        }
        return slopes;
    }

    /// Each step is scaled by the recent size of its slope, as in RMSProp.
    void climb(const ArrayXd& slopes) {
        for (Index i = 0; i < logs_.size(); ++i) {
            const Prior& prior = priors_[i];
            const double stiffness = 1 / (prior.spread * prior.spread);
            const double slope = slopes[i] - (logs_[i] - prior.mean) * stiffness;
            pace_[i] = pace_[i] < 0 ? slope * slope : 0.7 * pace_[i] + 0.3 * slope * slope;
            logs_[i] += stride * slope / (std::sqrt(pace_[i]) + stride * stiffness);
        }
    }

    Index coordinates_;
    Index trends_;
    Index width_;
    /// These four hold the weights, the trends, the signal and the noise, in that order.
    std::vector<Prior> priors_;
    ArrayXd logs_;
    ArrayXd pace_;
    VectorXf scales_;

    /// A row for each.
    MatrixXf sites_;
    /// The lower triangle of `local_covariance`.
    MatrixXf local_;
    Eigen::LLT<MatrixXd> factor_;
    MatrixXf lower_;
    VectorXf coefficients_;
};

GaussianProcess::GaussianProcess(const Priors& priors) : state_(std::make_unique<State>(priors)) {}
GaussianProcess::GaussianProcess(GaussianProcess&&) noexcept = default;
GaussianProcess& GaussianProcess::operator=(GaussianProcess&&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::fit(const Sites& sites, const std::vector<double>& values, int steps) {
    state_->fit(sites, values, steps);
}

std::vector<Prediction> GaussianProcess::predict(const Sites& sites, bool with_deviations) const {
    return state_->predict(sites, with_deviations);
}

std::vector<double> GaussianProcess::left_out_errors() const { return state_->left_out_errors(); }
std::vector<double> GaussianProcess::log_weights() const { return state_->log_weights(); }

} // namespace crosstune::search
