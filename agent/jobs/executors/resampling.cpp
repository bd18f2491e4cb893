#include "agent/jobs/executors/resampling.hpp"

#include "schema/metric_names.hpp"
#include "system/clock.hpp"
#include "tuner/statistics/statistics.hpp"

#include <set>

namespace crosstune::jobs {
namespace {

constexpr int most_retakes = 2;
/// A device that stays disturbed is not worth waiting for: of a job's time for samples, retakes
/// add this share, and a little to begin with.
constexpr double retake_share = 0.1;
constexpr Seconds retake_advance{0.05};
/// A gauge takes up to milliseconds to read, and its counters move no faster than this.
constexpr Seconds gauge_interval{0.1};

class Resampler : public Executor {
public:
    Resampler(std::unique_ptr<Executor> inner, monitor::Gauge gauge, std::stop_token stop,
              int least_samples)
        : inner_(std::move(inner)), gauge_(std::move(gauge)), stop_(std::move(stop)),
          least_samples_(least_samples) {}

    [[nodiscard]] Executor& inner() const { return *inner_; }

    [[nodiscard]] std::size_t batch_size() const override { return inner_->batch_size(); }
    void compile(const std::vector<Settings>& batch) override {
        read_at_.reset();
        inner_->compile(batch);
    }
    Measurement verify(const Settings& settings) override { return inner_->verify(settings); }
    Measurement repeat(const Settings& settings, int calls) override {
        return inner_->repeat(settings, calls);
    }
    Measurement profile(const Settings& settings,
                        const std::vector<std::string>& metrics) override {
        return inner_->profile(settings, metrics);
    }
    std::optional<statistics::Difference> compare(const Settings& settings) override {
        return inner_->compare(settings);
    }
    void rest() override { inner_->rest(); }
    void restart() override { inner_->restart(); }
    RunContext node_files() override { return inner_->node_files(); }
    [[nodiscard]] std::vector<std::string> warnings() const override { return inner_->warnings(); }
    [[nodiscard]] Seconds waited() const override { return inner_->waited(); }
    [[nodiscard]] std::int64_t compiled() const override { return inner_->compiled(); }
    [[nodiscard]] RunContext context() const override { return inner_->context(); }
    RunContext libraries_of(const std::vector<Settings>& variants) override {
        return inner_->libraries_of(variants);
    }

    Measurement sample(const Settings& settings, int count) override {
        const bool is_first = count < least_samples_ && sampled_.insert(settings).second;
        const int each = is_first ? (least_samples_ + count - 1) / count : 1;
        Measurement result = undisturbed(settings, count * each);
        if (each > 1 && result.status == Status::ok) {
            const std::vector<double> all = std::exchange(result.samples_ns, {});
            for (auto group = all.begin(); group != all.end(); group += each) {
                result.samples_ns.push_back(statistics::median({group, group + each}));
            }
            for (const auto& name : {busy_metric, throttled_metric}) {
                if (result.metrics.contains(name)) {
                    result.metrics[name] = count;
                }
            }
        }
        return result;
    }

private:
    Measurement undisturbed(const Settings& settings, int count) {
        Attempt taken = attempt(settings, count);
        allowance_ += retake_share * taken.took;
        int retakes = 0;
        for (; taken.disturbance != monitor::Disturbance::none && retakes < most_retakes;
             ++retakes) {
            // What the gauge has found stands until it is read again.
            const Seconds pause =
                verdict_ == monitor::Disturbance::none ? Seconds{} : gauge_interval;
            if (pause + taken.took > allowance_) {
                break;
            }
            sleep_for(pause, stop_);
            taken = attempt(settings, count);
            allowance_ -= pause + taken.took;
        }
        Metrics& metrics = taken.result.metrics;
        if (taken.disturbance != monitor::Disturbance::none) {
            metrics[taken.disturbance == monitor::Disturbance::busy ? busy_metric
                                                                    : throttled_metric] = count;
        }
        if (retakes > 0) {
            metrics[retaken_metric] = retakes * count;
        }
        return std::move(taken.result);
    }

    struct Attempt {
        Measurement result;
        monitor::Disturbance disturbance = monitor::Disturbance::none;
        Seconds took{};
    };

    [[nodiscard]] Seconds busy_clock() const {
        return Clock::now().time_since_epoch() - inner_->waited();
    }

    Attempt attempt(const Settings& settings, int count) {
        if (!read_at_) {
            gauge_(); // What our own compiles caused is of no interest.
            read_at_ = Clock::now();
        }
        const Seconds start = busy_clock();
        Attempt taken{inner_->sample(settings, count)};
        taken.took = busy_clock() - start;
        if (Clock::now() - *read_at_ >= gauge_interval) {
            verdict_ = gauge_();
            read_at_ = Clock::now();
        }
        const bool crowded = taken.result.metrics.erase(monitor::crowded_metric) > 0;
        if (taken.result.status == Status::ok) {
            taken.disturbance = crowded && verdict_ == monitor::Disturbance::none
                                    ? monitor::Disturbance::busy
                                    : verdict_;
        }
        return taken;
    }

    std::unique_ptr<Executor> inner_;
    monitor::Gauge gauge_;
    std::stop_token stop_;
    int least_samples_;
    std::set<Settings> sampled_;
    std::optional<Clock::time_point> read_at_;
    monitor::Disturbance verdict_ = monitor::Disturbance::none;
    Seconds allowance_ = retake_advance;
};

} // namespace

std::unique_ptr<Executor> with_resampling(std::unique_ptr<Executor> executor, monitor::Gauge gauge,
                                          std::stop_token stop, int least_samples) {
    return std::make_unique<Resampler>(std::move(executor), std::move(gauge), std::move(stop),
                                       least_samples);
}

Executor& without_resampling(Executor& executor) {
    const auto* resampler = dynamic_cast<const Resampler*>(&executor);
    return resampler != nullptr ? resampler->inner() : executor;
}

} // namespace crosstune::jobs
