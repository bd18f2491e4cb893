#include "tuner/race.hpp"

#include "tuner/statistics.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace crosstune {
namespace {

/// After `samples` samples, a variant is dropped if even its fastest is `behind` times the leader.
struct Gate {
    int samples;
    double behind;
};

constexpr std::array<Gate, 3> gates{{{1, 3.0}, {3, 1.25}, {5, 1.08}}};
constexpr int full_samples = 9;
/// A shorter sample may be one scheduling delay, and more of them cost little.
constexpr double trusted_alone_ns = 20e6;
constexpr int retakes = 2;
/// A longer sample outlasts a brief slow spell, and is costly to repeat.
constexpr double brief_spell_ns = 250e6;
constexpr double noticeable_slowdown = 1.1;

constexpr std::size_t max_finalists = 8;
constexpr double finalist_behind = 1.3;

constexpr double round_ns = 4e9;
constexpr double slow_round_ns = 10e9;

void sample_up_to(const Race& race, int count, std::vector<double>& samples) {
    const std::vector<double> more = race.sample(count - static_cast<int>(samples.size()));
    samples.insert(samples.end(), more.begin(), more.end());
}

/// Returns by what factor the samples missed a gate, or nothing if they passed all.
std::optional<double> run_gates(const Race& race, double leader_ns, std::vector<double>& samples) {
    for (const Gate& gate : gates) {
        sample_up_to(race, gate.samples, samples);
        const double fastest = *std::ranges::min_element(samples);
        if (fastest > gate.behind * leader_ns &&
            (samples.size() > 1 || fastest > trusted_alone_ns)) {
            return fastest / leader_ns;
        }
    }
    return std::nullopt;
}

/// How many times slower than usual the device was while the samples were taken. A spell that has
/// just ended is no longer there for the device's check to see, so one more sample looks for it.
double slowdown_during(const Race& race, std::vector<double>& samples) {
    const double slowdown = race.slowdown();
    const double fastest = *std::ranges::min_element(samples);
    if (fastest > brief_spell_ns) {
        return slowdown;
    }
    sample_up_to(race, static_cast<int>(samples.size()) + 1, samples);
    return std::max(slowdown, fastest / samples.back());
}

} // namespace

std::vector<double> run_race(const Race& race) {
    for (int attempt = 0;; ++attempt) {
        std::vector<double> samples;
        const auto behind =
            race.leader_ns ? run_gates(race, *race.leader_ns, samples) : std::nullopt;
        if (!behind) {
            sample_up_to(race, full_samples, samples);
            return samples;
        }
        const double slowdown = attempt < retakes ? slowdown_during(race, samples) : 1;
        if (slowdown < noticeable_slowdown || *behind > slowdown * gates.back().behind) {
            return samples;
        }
    }
}

std::vector<Known> choose_finalists(std::vector<Known> known) {
    std::erase_if(known, [](const Known& point) {
        return point.status != Status::ok || !is_valid_time(point.time_ns);
    });
    std::ranges::sort(known, [](const Known& a, const Known& b) {
        return std::tie(a.time_ns, a.settings) < std::tie(b.time_ns, b.settings);
    });
    std::size_t count = 0;
    while (count < std::min(known.size(), max_finalists) &&
           known[count].time_ns <= finalist_behind * known.front().time_ns) {
        ++count;
    }
    known.resize(count);
    return known;
}

int passes_for(double pass_ns) {
    // Seven is the fewest odd number with a 95% interval.
    const double fewest = std::clamp(slow_round_ns / pass_ns, 7.0, 21.0);
    return static_cast<int>(std::clamp(round_ns / pass_ns, fewest, 41.0));
}

} // namespace crosstune
