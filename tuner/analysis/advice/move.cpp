#include "tuner/analysis/advice/advice.hpp"
#include "tuner/statistics/platform_results.hpp"

#include <algorithm>
#include <bit>

namespace crosstune::analysis {
namespace {

/// A near-tie must gain this much before it is worth leaving settings that are good enough.
constexpr double worthwhile_gain = 0.05;
/// With more differences than this, only single changes from either end are looked at.
constexpr std::size_t most_for_all_mixtures = 12;
constexpr std::size_t most_wanted_ties = 4;

/// The settings between two bests: each takes some parameters from the one, the rest from the
/// other.
class Mixtures {
public:
    Mixtures(const EfficiencyTable& table, std::size_t destination, const Settings& from)
        : table_(table), destination_(destination), from_(from) {
        for (const auto& [name, value] : table.best(destination)) {
            const auto own = from.find(name);
            if (own != from.end() && own->second != value && causes_.size() < 63) {
                causes_.push_back({name, own->second, value});
            }
        }
    }

    /// Shapley's split: a parameter's gain from taking the destination's value, averaged over the
    /// mixtures of each size and then over the sizes. If all are measured, the shares sum to the
    /// loss.
    std::vector<Cause> split_loss(std::vector<Wanted>& missing) {
        const bool source_fails = efficiency(0) == 0.0;
        for (std::size_t i = 0; i < causes_.size(); ++i) {
            const std::uint64_t bit = std::uint64_t{1} << i;
            std::map<int, std::vector<double>> gains_by_size;
            for (const std::uint64_t others : contexts(bit)) {
                const auto before = efficiency(others);
                const auto after = efficiency(others | bit);
                // A mixture that fails says nothing about speed, unless failing is the loss.
                if (before && after && (source_fails || (*before > 0 && *after > 0))) {
                    gains_by_size[std::popcount(others)].push_back(*after - *before);
                }
            }
            add_up(gains_by_size, causes_[i]);
            for (const std::uint64_t single : {bit, all() & ~bit}) {
                if (!efficiency(single)) {
                    want(missing, table_, destination_, mixture(single));
                }
            }
        }
        std::ranges::sort(causes_, std::greater{},
                          [](const Cause& cause) { return std::tie(cause.loss, cause.parameter); });
        return causes_;
    }

private:
    [[nodiscard]] std::uint64_t all() const { return (std::uint64_t{1} << causes_.size()) - 1; }

    [[nodiscard]] std::vector<std::uint64_t> contexts(std::uint64_t bit) const {
        if (causes_.size() > most_for_all_mixtures) {
            return {0, all() & ~bit};
        }
        std::vector<std::uint64_t> masks;
        for (std::uint64_t mask = 0; mask <= all(); ++mask) {
            if ((mask & bit) == 0) {
                masks.push_back(mask);
            }
        }
        return masks;
    }

    [[nodiscard]] Settings mixture(std::uint64_t taken) const {
        Settings settings = from_;
        for (std::size_t i = 0; i < causes_.size(); ++i) {
            if ((taken >> i & 1) != 0) {
                settings[causes_[i].parameter] = causes_[i].destination_value;
            }
        }
        return settings;
    }

    std::optional<double> efficiency(std::uint64_t taken) {
        const auto [entry, is_new] = known_.try_emplace(taken);
        if (const auto observed =
                is_new ? table_.find(destination_, mixture(taken)) : std::nullopt) {
            entry->second = observed->efficiency;
        }
        return entry->second;
    }

    static void add_up(const std::map<int, std::vector<double>>& gains_by_size, Cause& cause) {
        for (const auto& [size, gains] : gains_by_size) {
            for (const double gain : gains) {
                cause.loss = cause.loss.value_or(0) +
                             gain / static_cast<double>(gains.size() * gains_by_size.size());
                ++cause.pairs;
            }
        }
    }

    const EfficiencyTable& table_;
    std::size_t destination_;
    Settings from_;
    std::vector<Cause> causes_;
    std::map<std::uint64_t, std::optional<double>> known_;
};

/// Points that are confirmed near-ties of a platform, closest first.
std::vector<std::pair<double, std::size_t>> near_ties(const EfficiencyTable& table,
                                                      std::size_t platform) {
    std::vector<std::pair<double, std::size_t>> ties;
    for (std::size_t point = 0; point < table.points(); ++point) {
        const auto observed = table.at(platform, point);
        if (observed && observed->confirmed &&
            observed->efficiency >= statistics::near_tie_efficiency) {
            ties.emplace_back(observed->efficiency, point);
        }
    }
    std::ranges::sort(ties, std::greater{});
    return ties;
}

void find_near_tie(const EfficiencyTable& table, std::size_t source, std::size_t destination,
                   Move& move, std::vector<Wanted>& missing) {
    std::size_t wanted = 0;
    for (const auto& [at_source, point] : near_ties(table, source)) {
        const auto there = table.at(destination, point);
        if (!there || !there->confirmed) {
            if (++wanted <= most_wanted_ties) {
                want(missing, table, destination, table.settings(point));
            }
        } else if (there->efficiency >
                   (move.near_tie ? move.near_tie->efficiency : move.efficiency.value_or(0))) {
            move.near_tie = Alternative{table.settings(point), at_source, there->efficiency};
        }
    }
}

Action choose_action(const Move& move, double threshold) {
    const double kept = move.efficiency.value_or(0);
    if (move.near_tie && move.near_tie->efficiency >= threshold &&
        (kept < threshold || move.near_tie->efficiency >= kept + worthwhile_gain)) {
        return Action::switch_settings;
    }
    return !move.efficiency ? Action::measure : kept >= threshold ? Action::keep : Action::retune;
}

} // namespace

AdviceReport advise(const EfficiencyTable& table, std::size_t source, double threshold) {
    AdviceReport report;
    report.threshold = threshold;
    report.source = table.platforms()[source];
    report.settings = table.best(source);
    for (std::size_t destination = 0; destination < table.platforms().size(); ++destination) {
        if (destination == source) {
            continue;
        }
        Move move{.destination = table.platforms()[destination],
                  .destination_best = table.best(destination)};
        if (const auto kept = table.find(destination, report.settings); kept && kept->confirmed) {
            move.efficiency = kept->efficiency;
            move.expected_loss = 1 - kept->efficiency;
        } else {
            want(report.missing, table, destination, report.settings);
        }
        find_near_tie(table, source, destination, move, report.missing);
        move.action = choose_action(move, threshold);
        // A loss within a near-tie is noise, and has no cause.
        const auto carried = table.carried(destination, report.settings);
        if (carried && move.efficiency && *move.efficiency < statistics::near_tie_efficiency) {
            move.causes = Mixtures(table, destination, *carried).split_loss(report.missing);
        }
        report.moves.push_back(std::move(move));
    }
    return report;
}

} // namespace crosstune::analysis
