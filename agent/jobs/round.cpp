#include "agent/jobs/round.hpp"

#include "schema/metric_names.hpp"
#include "system/random.hpp"
#include "tuner/statistics/race.hpp"

#include <algorithm>
#include <cmath>

namespace crosstune::jobs {
namespace {

/// An interval this wide makes a cell of the matrix noisy.
constexpr double noisy_width = 0.1;
/// One this narrow settles which of two is better, as far as that matters.
constexpr double narrow_width = 0.02;
constexpr int most_passes = 164;
constexpr Seconds time_for_further_passes{1};

/// The processes are judged after so many. Six is the fewest with a 95% interval.
constexpr std::array process_counts{6, 9, 12, 17, 25, 35, 50};
constexpr int most_passes_in_process = 15;
constexpr Seconds time_in_process{0.04};

using Entries = std::vector<std::pair<Executor*, Measurement*>>;

Seconds busy_clock(const Entries& entries) {
    Seconds now = Clock::now().time_since_epoch();
    for (std::size_t i = 0; i < entries.size(); ++i) {
        now -= i == 0 || entries[i].first != entries[i - 1].first ? entries[i].first->waited()
                                                                  : Seconds{};
    }
    return now;
}

/// One sample of each entry that still stands, in a new order.
void run_pass(Entries order, Random& random) {
    const bool has_several = order.front().first != order.back().first;
    random.shuffle(order);
    for (const auto& [executor, entry] : order) {
        if (entry->status != Status::ok) {
            continue;
        }
        const Measurement result = executor->sample(entry->settings, 1);
        if (has_several) {
            executor->rest(); // Each holds the device for itself.
        }
        if (result.status == Status::ok) {
            entry->samples_ns.push_back(result.samples_ns.front());
            add_disturbance_counts(result.metrics, entry->metrics);
        } else {
            *entry = stamped(result, entry->settings);
        }
    }
}

/// The leader, and those that might be as fast or whose ratio to it is noisy. Nothing if none is.
Entries in_doubt(Entries entries) {
    std::erase_if(entries, [](const auto& one) { return one.second->status != Status::ok; });
    if (entries.empty()) {
        return {};
    }
    const Measurement* leader = std::ranges::min(entries, {}, [](const auto& one) {
                                    return statistics::median(one.second->samples_ns);
                                }).second;
    std::erase_if(entries, [&](const auto& one) {
        const auto [low, high] =
            statistics::paired_ratio(leader->samples_ns, one.second->samples_ns).interval;
        return one.second != leader && high - low < (high >= 1 ? narrow_width : noisy_width);
    });
    return entries.size() > 1 ? entries : Entries{};
}

/// Adds the median of one process's samples to the entry.
void add_process(const Measurement& process, Measurement& entry) {
    if (process.status != Status::ok) {
        entry = process;
        return;
    }
    entry.samples_ns.push_back(statistics::median(process.samples_ns));
    ++entry.metrics[processes_metric];
    for (const char* metric : {busy_metric, throttled_metric}) {
        const auto found = process.metrics.find(metric);
        if (found != process.metrics.end() &&
            2 * found->second >= static_cast<double>(process.samples_ns.size())) {
            ++entry.metrics[metric];
        }
    }
}

} // namespace

statistics::Round time_round(Executor& executor, Racer& racer,
                             const std::vector<Settings>& entrants,
                             const std::vector<Settings>& verified, std::uint64_t seed,
                             const BetweenSteps& between) {
    executor.compile(entrants);
    statistics::Round round;
    for (const Settings& settings : entrants) {
        round.push_back(stamped(
            contains(verified, settings) ? Measurement{} : executor.verify(settings), settings));
        between(std::nullopt);
    }
    Entries entries;
    for (Measurement& entry : round) {
        entries.emplace_back(&executor, &entry);
    }
    Random random(seed);
    const Seconds start = busy_clock(entries);
    run_pass(entries, random);
    const double pass_s = (busy_clock(entries) - start).count();
    const int passes = statistics::passes_for(pass_s * 1e9);
    for (int pass = 1; pass < passes; ++pass) {
        between((passes - pass) * pass_s);
        run_pass(entries, random);
    }
    const Seconds end =
        busy_clock(entries) + std::max(time_for_further_passes, (busy_clock(entries) - start) / 2);
    for (int pass = passes; pass < most_passes && busy_clock(entries) < end; ++pass) {
        if (pass % passes == 0 && (entries = in_doubt(entries)).empty()) {
            break;
        }
        between(std::nullopt);
        run_pass(entries, random);
    }
    for (Measurement& entry : round) {
        racer.add_energy(entry);
        if (entry.status == Status::ok) {
            racer.verify_again(entry);
        }
    }
    return round;
}

statistics::Round time_in_new_processes(const std::vector<Side>& sides, Seconds patience,
                                        std::uint64_t seed, const BetweenSteps& between) {
    statistics::Round round;
    for (const Side& side : sides) {
        round.push_back(stamped({}, side.settings));
    }
    const statistics::Round fresh = round;
    statistics::Round process = fresh;
    Entries entries;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        entries.emplace_back(sides[i].executor, &process[i]);
    }
    Random random(seed);
    const Seconds start = busy_clock(entries);
    for (int count = 1; count <= process_counts.back(); ++count) {
        std::ranges::copy(fresh, process.begin());
        for (const Side& side : sides) {
            side.executor->restart();
        }
        // The first pass starts the processes.
        run_pass(entries, random);
        const bool is_slow = !process.front().samples_ns.empty() &&
                             process.front().samples_ns.front() > 1e9 * time_in_process.count();
        const Seconds end = busy_clock(entries) + time_in_process;
        for (int pass = 1;
             pass < most_passes_in_process && !is_slow && (pass < 3 || busy_clock(entries) < end);
             ++pass) {
            run_pass(entries, random);
        }
        for (std::size_t i = 0; i < round.size(); ++i) {
            add_process(process[i], round[i]);
        }
        between(std::nullopt);
        if (std::ranges::count(round, Status::ok, &Measurement::status) < std::ssize(round)) {
            break;
        }
        // A large difference need not be known as closely as a small one.
        const auto [ratio, interval] =
            statistics::paired_ratio(round.back().samples_ns, round.front().samples_ns);
        // Among so few, one disturbed process would hide any difference.
        const bool is_open = count < 17 && interval.low <= 1 && interval.high >= 1 &&
                             std::abs(std::log(ratio)) > narrow_width / 2;
        if (contains(process_counts, count) &&
            (std::log(interval.high / interval.low) <=
                 std::max(narrow_width, std::abs(std::log(ratio)) / 2) ||
             (!is_open && busy_clock(entries) - start > patience))) {
            break;
        }
    }
    return round;
}

} // namespace crosstune::jobs
