#include "tuner/regions/trial.hpp"

#include "tuner/regions/region_kernel.hpp"
#include "tuner/statistics/statistics.hpp"

#include <algorithm>
#include <numeric>

namespace crosstune::regions {
namespace {

/// Buckets within this factor of the usual one are taken to differ by noise, and not by work.
constexpr double same_work = 1.25;
/// The first call after a change of settings pays for moving data between caches.
constexpr std::int64_t calls_per_turn = 4;

double call_ns_in(const RegionCalls& run, std::size_t bucket) {
    return std::max(1.0, static_cast<double>(run.bucket_ns[bucket]) /
                             static_cast<double>(run.bucket_calls[bucket]));
}

} // namespace

Workload::Workload(RegionCalls first, RegionCalls second) : region_(std::move(second)) {
    first.widen_buckets(region_.shift);
    region_.widen_buckets(first.shift);
    for (std::size_t i = 0; i < std::min(first.bucket_ns.size(), region_.bucket_ns.size()); ++i) {
        call_ns_.push_back(std::min(call_ns_in(first, i), call_ns_in(region_, i)));
    }
    const double usual = statistics::median(call_ns_);
    double calls = 0;
    for (std::size_t i = 0; i < call_ns_.size(); ++i) {
        double& own = call_ns_[i];
        own = own < usual * same_work && own > usual / same_work ? usual : own;
        mean_ns_ += own * static_cast<double>(region_.bucket_calls[i]);
        calls += static_cast<double>(region_.bucket_calls[i]);
    }
    mean_ns_ /= calls;
}

std::size_t Workload::long_turns() const {
    return std::min<std::size_t>(buckets(), (buckets() << region_.shift) / calls_per_turn);
}

std::optional<double> Workload::sample_of(const RegionCalls& run, std::size_t first,
                                          std::size_t end) const {
    double taken = 0;
    double expected = 0;
    for (std::size_t i = first;
         run.shift == region_.shift && i < std::min(end, run.bucket_ns.size()); ++i) {
        taken += static_cast<double>(run.bucket_ns[i]);
        expected += call_ns_[i] * static_cast<double>(run.bucket_calls[i]);
    }
    return taken > 0 ? std::optional(mean_ns_ * taken / expected) : std::nullopt;
}

Trial::Trial(const Workload& workload, std::vector<Settings> entries, bool default_takes_turns,
             std::size_t passes, std::uint64_t seed)
    : workload_(&workload), entries_(std::move(entries)), default_takes_turns_(default_takes_turns),
      samples_(passes, std::vector<std::optional<double>>(entries_.size())) {
    // Regions with as many entries get the same order, so that neighbours change together.
    Random random(seed);
    std::vector<std::size_t> order(entries_.size() - (default_takes_turns ? 0 : 1));
    std::iota(order.begin(), order.end(), default_takes_turns ? 0 : 1);
    for (std::size_t pass = 0; pass < passes; ++pass) {
        random.shuffle(order);
        for (const std::size_t entry : order) {
            turns_.push_back({entry, pass});
        }
    }
}

std::size_t Trial::turns_in_run() const {
    return std::min(turns_.size() - next_, workload_->buckets());
}

std::size_t Trial::first_bucket(std::size_t turn) const {
    return turn * workload_->buckets() / turns_in_run();
}

RegionPlan Trial::plan() const {
    const RegionCalls& region = workload_->region();
    RegionPlan plan{region.code, region.model, region.range, region.device};
    plan.shift = region.shift;
    for (std::size_t turn = 0; turn < turns_in_run(); ++turn) {
        plan.launches.resize(first_bucket(turn + 1),
                             launch_values(entries_[turns_[next_ + turn].entry]));
    }
    return plan;
}

void Trial::take(const RegionCalls* run) {
    for (std::size_t turn = 0; run != nullptr && turn < turns_in_run(); ++turn) {
        const auto [entry, pass] = turns_[next_ + turn];
        const auto sample_of = [&](const RegionCalls& calls) {
            return workload_->sample_of(calls, first_bucket(turn), first_bucket(turn + 1));
        };
        samples_[pass][entry] = sample_of(*run);
        if (!default_takes_turns_) {
            samples_[pass][0] = sample_of(workload_->region());
        }
    }
    next_ += turns_in_run();
}

std::vector<Measurement> Trial::results() const {
    std::vector<Measurement> results;
    for (const Settings& settings : entries_) {
        results.push_back({settings});
    }
    for (const auto& pass : samples_) {
        for (std::size_t i = 0;
             std::ranges::count(pass, std::optional<double>()) == 0 && i < pass.size(); ++i) {
            results[i].samples_ns.push_back(*pass[i]);
        }
    }
    return results;
}

} // namespace crosstune::regions
