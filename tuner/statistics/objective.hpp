#pragma once

#include "schema/protocol/job.hpp"
#include "tuner/kernel/kernel.hpp"

#include <memory>

namespace crosstune::statistics {

/// What a variant costs by the objective: above 0, and lower is better. Nothing if it failed.
using Cost = std::optional<double>;

/// The metrics of a variant whose energy was measured.
inline constexpr const char* power_metric = "power_w";
inline constexpr const char* energy_metric = "energy_j";

/// A kernel's objective on one problem, as a cost. An objective that should be high costs its
/// reciprocal, so that a ratio of costs is a ratio of performance whatever the objective.
class Costs {
public:
    /// Time.
    Costs() = default;
    Costs(const Kernel& kernel, const Problem& problem);

    [[nodiscard]] bool needs_power() const;
    /// The cost is the time, and the sweep also finds what less energy would cost.
    [[nodiscard]] bool seeks_front() const;
    [[nodiscard]] bool reads_settings() const;
    /// Tells objectives apart. Empty for time.
    [[nodiscard]] std::string signature() const;

    /// Nothing if the objective has no value above 0 there, or lacks the power that it needs.
    [[nodiscard]] Cost of(const Settings& settings, double time_ns,
                          std::optional<double> power_w) const;
    [[nodiscard]] Cost of(const Known& point) const;
    /// NaN for a sample that has no cost.
    [[nodiscard]] std::vector<double> of_samples(const Measurement& measurement) const;
    /// The objective itself at the median sample. Nothing if it is time.
    [[nodiscard]] std::optional<double> value_of(const Measurement& measurement) const;

    /// Throws InputError if the objective is an expression with no value above 0 there.
    void check(const Settings& settings, double time_ns) const;

private:
    struct Stated;
    std::shared_ptr<const Stated> stated_;
};

std::optional<double> power_of(const Measurement& measurement);

} // namespace crosstune::statistics
