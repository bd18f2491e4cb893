#include "tuner/statistics/race.hpp"

#include "tuner/statistics/platform_results.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

namespace crosstune::statistics {
namespace {

/// After `samples` samples, a variant is dropped if even its best is `behind` times the leader.
struct Gate {
    int samples;
    double behind;
};

constexpr std::array<Gate, 5> gates{{{1, 3.0}, {3, 1.25}, {5, 1.08}, {7, HUGE_VAL}, {9, HUGE_VAL}}};
/// A shorter sample may be one scheduling delay, and more of them cost little.
constexpr double trusted_alone_ns = 20e6;
/// A longer sample outlasts a brief slow spell, and is costly to repeat.
constexpr double brief_spell_ns = 250e6;

constexpr std::size_t max_finalists = 8;
constexpr double finalist_behind = 1.3;

constexpr double round_ns = 1e9;
constexpr double slow_round_ns = 10e9;

/// Samples in legs, each with a check of the device at its end.
class Legs {
public:
    explicit Legs(const Race& race) : race_(race) {}

    void sample_up_to(int count) {
        if (const int missing = count - static_cast<int>(samples_.size()); missing > 0) {
            std::ranges::copy(race_.sample(missing), std::back_inserter(samples_));
        }
    }

    void end_leg(double slowdown) {
        const std::vector<double> leg(samples_.begin() + judged_, samples_.end());
        judged_ = std::ssize(samples_);
        times_.push_back(median(leg) / slowdown);
        for (const double sample : leg) {
            lowest_cost_ = std::min(lowest_cost_, race_.cost(sample / slowdown));
        }
    }

    [[nodiscard]] bool misses(const Gate& gate) const {
        return race_.leader && lowest_cost_ > gate.behind * *race_.leader;
    }
    [[nodiscard]] bool has_enough() const {
        return race_.enough_ns && samples_.size() >= 3 &&
               std::accumulate(samples_.begin(), samples_.end(), 0.0) >= *race_.enough_ns;
    }

    [[nodiscard]] const std::vector<double>& samples() const { return samples_; }
    [[nodiscard]] RaceResult result() const {
        return {samples_, median(samples_) / median(times_)};
    }

private:
    const Race& race_;
    std::vector<double> samples_;
    std::ptrdiff_t judged_ = 0;
    /// One for each leg, at the device's usual speed.
    std::vector<double> times_;
    double lowest_cost_ = HUGE_VAL;
};

} // namespace

RaceResult run_race(const Race& race) {
    if (!race.slowdown) {
        return {race.sample(gates.back().samples)};
    }
    Legs legs(race);
    for (const Gate& gate : gates) {
        legs.sample_up_to(gate.samples);
        if (gate.samples == 1 && legs.samples().front() <= trusted_alone_ns) {
            continue;
        }
        const double slowdown = race.slowdown();
        legs.end_leg(slowdown);
        // A spell that has just ended was not there for the check to see.
        if (legs.misses(gate) && std::ranges::min(legs.samples()) <= brief_spell_ns) {
            legs.sample_up_to(gate.samples + 1);
            legs.end_leg(slowdown);
        }
        if (legs.misses(gate) || legs.has_enough()) {
            break;
        }
    }
    return legs.result();
}

std::vector<Known> choose_finalists(std::vector<Known> known, const Costs& costs) {
    std::vector<std::tuple<double, Settings, std::size_t>> ranked;
    for (std::size_t i = 0; i < known.size(); ++i) {
        if (const auto cost = costs.of(known[i])) {
            ranked.emplace_back(*cost, known[i].settings, i);
        }
    }
    std::ranges::sort(ranked);
    std::vector<Known> finalists;
    for (const auto& [cost, settings, i] : ranked) {
        if (finalists.size() < max_finalists && cost <= finalist_behind * std::get<0>(ranked[0])) {
            finalists.push_back(std::move(known[i]));
        }
    }
    return finalists;
}

Settings plainest_near(const Known& leader, const std::vector<Known>& known, const Settings& usual,
                       const Costs& costs) {
    const auto rank = [&](const Known& point) {
        return std::pair(changes_from(usual, point.settings).size(), costs.of(point));
    };
    const Known* plainest = &leader;
    for (const Known& point : known) {
        const Cost cost = point.status == Status::ok ? costs.of(point) : std::nullopt;
        if (cost && *cost <= 1.03 * costs.of(leader).value_or(0) && rank(point) < rank(*plainest)) {
            plainest = &point;
        }
    }
    return plainest->settings;
}

std::vector<Settings> choose_front(const std::vector<Known>& known) {
    std::vector<FrontPoint> points;
    for (const Known& point : known) {
        if (point.status == Status::ok && point.power_w) {
            points.push_back({point.settings, point.time_ns, *point.power_w * point.time_ns});
        }
    }
    const std::vector<FrontPoint> front = front_among(std::move(points));
    const std::size_t count = std::min(front.size(), max_finalists);
    std::vector<Settings> chosen;
    for (std::size_t i = 0; i < count; ++i) {
        chosen.push_back(front[i == 0 ? 0 : i * (front.size() - 1) / (count - 1)].settings);
    }
    return chosen;
}

int passes_for(double pass_ns) {
    // Seven is the fewest odd number with a 95% interval.
    const double fewest = std::clamp(slow_round_ns / pass_ns, 7.0, 21.0);
    return static_cast<int>(std::clamp(round_ns / pass_ns, fewest, 41.0));
}

} // namespace crosstune::statistics
