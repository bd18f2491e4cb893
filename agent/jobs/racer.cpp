#include "agent/jobs/racer.hpp"

#include "agent/jobs/executors/resampling.hpp"
#include "agent/platform/node/node.hpp"
#include "schema/metric_names.hpp"
#include "system/dates.hpp"
#include "tuner/statistics/race.hpp"
#include "tuner/statistics/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

namespace crosstune::jobs {
namespace {

/// Each change of baseline hands its error on to all later times, so only a variant this much
/// faster, which saves time and drifts more like the leaders, takes over.
constexpr double better_baseline = 1.5;
/// More is not drift, but trouble of the baseline's own: on a crowded node, threads that wait for
/// each other run hundreds of times slower while a single one is hardly touched.
constexpr double max_drift = 4;
constexpr double budget_share_for_samples = 0.003;

/// NVML's counter moves about ten times a second.
constexpr Seconds power_window{0.5};
constexpr int power_windows_in_round = 3;
constexpr double shortest_sample_ns = 200e3;
/// No host launches faster.
constexpr double shortest_call_ns = 10e3;

/// Ends a race from inside its sampler.
struct VariantFailed : std::exception {
    explicit VariantFailed(Measurement failed) : result(std::move(failed)) {}
    Measurement result;
};

Measurement or_throw(Measurement result) {
    if (result.status != Status::ok) {
        throw VariantFailed(std::move(result));
    }
    return result;
}

void set_energy(Measurement& timed, const auto& draw) {
    const double time_ns = statistics::median(timed.samples_ns);
    timed.metrics[statistics::power_metric] = draw.power_w(time_ns);
    timed.metrics[statistics::energy_metric] = draw.power_w(time_ns) * time_ns / 1e9;
}

} // namespace

void Racer::note(const Known& point) {
    if (point.status != Status::ok || !statistics::is_valid_time(point.time_ns)) {
        return;
    }
    if (const statistics::Cost cost = costs_.of(point)) {
        leader_ = std::min(leader_.value_or(*cost), *cost);
    }
    if (!baseline_ || point.time_ns * better_baseline < baseline_->time_ns) {
        baseline_ = point;
    }
}

bool Racer::keep_baseline_if(const Measurement& result) {
    if (result.status != Status::ok) {
        failed_baselines_.push_back(stamped(result, baseline_->settings));
        baseline_.reset();
    }
    return result.status == Status::ok;
}

std::vector<Measurement> Racer::take_failed_baselines() {
    return std::exchange(failed_baselines_, {});
}

void Racer::prepare(std::vector<Settings> batch) {
    const bool is_stored = !std::exchange(has_run_, true) && baseline_;
    if (is_stored && !contains(batch, baseline_->settings)) {
        batch.push_back(baseline_->settings);
    }
    executor_.compile(batch);
    if (is_stored) {
        keep_baseline_if(executor_.verify(baseline_->settings));
    }
}

std::vector<double> Racer::sample(const Settings& settings, int count, Metrics* disturbances) {
    const Measurement result = or_throw(executor_.sample(settings, count));
    if (disturbances != nullptr) {
        add_disturbance_counts(result.metrics, *disturbances);
    }
    return result.samples_ns;
}

double Racer::slowdown() {
    if (baseline_) {
        if (const Measurement again = executor_.sample(baseline_->settings, 1);
            keep_baseline_if(again)) {
            return std::clamp(again.samples_ns.front() / baseline_->time_ns, 1 / max_drift,
                              max_drift);
        }
    }
    return 1;
}

double Racer::idle_power() {
    if (!idle_w_) {
        const double before = meter_();
        const auto start = Clock::now();
        std::this_thread::sleep_for(2 * power_window);
        idle_w_ = (meter_() - before) / Seconds(Clock::now() - start).count();
    }
    return *idle_w_;
}

Racer::Draw Racer::measure_power(const Settings& settings, int windows) {
    if (!meter_) {
        meter_ = monitor::open_meter(platform_, executor_.context());
    }
    // This also takes the device, so that no wait falls within a window.
    const double time_ns = sample(settings, 1).front();
    const bool counts_calls = !is_command_ && device_class(platform_) == "gpu";
    const double step_ns = std::max(time_ns, counts_calls ? shortest_call_ns : shortest_sample_ns);
    const int count = std::max(static_cast<int>(power_window.count() * 1e9 / 5 / step_ns), 1);
    std::vector<double> powers;
    std::vector<double> energies;
    while (std::ssize(powers) < windows) {
        const double before = meter_();
        const auto start = Clock::now();
        double calls = 0;
        for (; Clock::now() - start < power_window; calls += count) {
            // The device idles in the pause before a retake, which would lower the mean.
            or_throw(counts_calls ? executor_.repeat(settings, count)
                                  : without_resampling(executor_).sample(settings, count));
        }
        const double joules = meter_() - before;
        const double seconds = Seconds(Clock::now() - start).count();
        powers.push_back(joules / seconds);
        if (counts_calls) {
            // A call draws no less than the mean, whatever the error of the meter.
            const double busy = std::min(calls * time_ns / 1e9, seconds);
            energies.push_back(
                std::max(joules - idle_power() * (seconds - busy), powers.back() * busy) / calls);
        }
    }
    if (statistics::median(powers) <= 0) {
        throw Error("the energy counter of " + platform_.name + " does not move");
    }
    return {statistics::median(powers),
            counts_calls ? std::optional(statistics::median(energies)) : std::nullopt};
}

void Racer::add_energy(Measurement& timed) {
    try {
        if (costs_.needs_power() && timed.status == Status::ok) {
            set_energy(timed, measure_power(timed.settings, power_windows_in_round));
        }
    } catch (const VariantFailed& failed) {
        timed = stamped(failed.result, timed.settings);
    }
}

void Racer::verify_again(Measurement& timed) {
    if (const Measurement result = executor_.verify(timed.settings); result.status != Status::ok) {
        timed = stamped(result, timed.settings);
        timed.message = "after repeated calls: " + result.message;
    }
}

void Racer::race(Measurement& verified) {
    const Settings settings = verified.settings;
    const auto draw =
        costs_.needs_power() ? std::optional(measure_power(settings, 1)) : std::nullopt;
    statistics::Race race{
        .sample = [&](int count) { return sample(settings, count, &verified.metrics); },
        .leader = leader_,
        .cost =
            [&](double time_ns) {
                const auto power_w = draw ? std::optional(draw->power_w(time_ns)) : std::nullopt;
                return costs_.of(settings, time_ns, power_w).value_or(HUGE_VAL);
            }};
    if (baseline_) {
        race.slowdown = [this] { return slowdown(); };
    }
    if (budget_s_) {
        race.enough_ns = budget_share_for_samples * *budget_s_ * 1e9;
    }
    statistics::RaceResult result = statistics::run_race(race);
    verified.samples_ns = std::move(result.samples_ns);
    if (race.slowdown) {
        verified.metrics[statistics::slowdown_metric] = result.slowdown;
    }
    if (draw) {
        set_energy(verified, *draw);
    }
}

Measurement Racer::evaluate(const Settings& settings) {
    Measurement result = stamped(executor_.verify(settings), settings);
    if (result.status != Status::ok) {
        return result;
    }
    try {
        race(result);
    } catch (const VariantFailed& failed) {
        return stamped(failed.result, settings);
    }
    const Known point = known_from(result);
    costs_.check(settings, point.time_ns);
    // A variant that stops working after its first call would otherwise lead the race.
    if (!leader_ || costs_.of(point) < leader_) {
        verify_again(result);
    }
    return result;
}

Measurement stamped(Measurement result, const Settings& settings) {
    result.settings = settings;
    result.load = load_average();
    result.measured_at_ms = now_ms();
    return result;
}

Known known_from(const Measurement& result) {
    const auto slowdown = result.metrics.find(statistics::slowdown_metric);
    const double time_ns = result.samples_ns.empty() ? 0 : statistics::median(result.samples_ns);
    return {.settings = result.settings,
            .status = result.status,
            .time_ns = slowdown == result.metrics.end() ? time_ns : time_ns / slowdown->second,
            .message = result.message,
            .limit = result.limit,
            .power_w = statistics::power_of(result),
            .measured_ns = time_ns};
}

} // namespace crosstune::jobs
