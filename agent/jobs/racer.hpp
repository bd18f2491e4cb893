#pragma once

#include "agent/jobs/executors/executor.hpp"
#include "agent/monitor/energy_meter.hpp"
#include "tuner/statistics/objective.hpp"

namespace crosstune::jobs {

/// Verifies and races one variant after another. Each is timed beside the same baseline, a variant
/// that is already known, so that times from different minutes, days and nodes compare.
class Racer {
public:
    /// With a budget of time, slow variants get fewer samples, so that more can be tried.
    Racer(Executor& executor, const Platform& platform, statistics::Costs costs, bool is_command,
          std::optional<double> budget_s)
        : executor_(executor), platform_(platform), costs_(std::move(costs)),
          is_command_(is_command), budget_s_(budget_s) {}

    /// Takes a stored or a new result into account, as the leader or the baseline.
    void note(const Known& point);
    /// Compiles the batch, and a baseline that this job has not run yet.
    void prepare(std::vector<Settings> batch);
    Measurement evaluate(const Settings& settings);

    /// The failures of variants that were known to be correct, since this was last called.
    std::vector<Measurement> take_failed_baselines();

    /// Makes the measurement a failure if the variant is no longer correct.
    void verify_again(Measurement& timed);
    /// Adds the power and the energy to a timed measurement, if the objective needs them.
    void add_energy(Measurement& timed);

private:
    std::vector<double> sample(const Settings& settings, int count,
                               Metrics* disturbances = nullptr);
    double slowdown();
    /// Returns whether it ran correctly.
    bool keep_baseline_if(const Measurement& result);
    /// What a variant draws. On a device it is known as the energy of a call, since the device may
    /// idle between calls.
    struct Draw {
        double watts = 0;
        std::optional<double> joules;

        [[nodiscard]] double power_w(double time_ns) const {
            return joules ? *joules * 1e9 / time_ns : watts;
        }
    };
    Draw measure_power(const Settings& settings, int windows);
    double idle_power();
    void race(Measurement& verified);

    Executor& executor_;
    const Platform& platform_;
    statistics::Costs costs_;
    /// A program may time only a part of its run, so all that is known is its mean power.
    bool is_command_;
    std::optional<double> budget_s_;
    monitor::EnergyMeter meter_;
    std::optional<double> idle_w_;
    statistics::Cost leader_;
    std::optional<Known> baseline_;
    std::vector<Measurement> failed_baselines_;
    bool has_run_ = false;
};

/// With the settings, the node's load and the moment.
Measurement stamped(Measurement result, const Settings& settings);

Known known_from(const Measurement& result);

} // namespace crosstune::jobs
