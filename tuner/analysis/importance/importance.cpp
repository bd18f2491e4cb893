#include "tuner/analysis/importance/importance.hpp"

#include "tuner/analysis/importance/efficiency_tree.hpp"

#include <algorithm>
#include <numeric>

namespace crosstune::analysis {
namespace {

constexpr std::size_t least_points = 12;
/// Noise alone seldom reaches it.
constexpr double least_fit = 0.2;
constexpr std::size_t listed_values = 64;
/// These three bound the cost, however large the table.
constexpr std::size_t most_points_per_tree = 1024;
constexpr std::size_t points_in_all_trees = 16384;
constexpr std::size_t probes_in_all = 4096;

double sum_of(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

bool is_whole_grid(const PointTable& table) {
    double combinations = 1;
    for (const Axis& axis : table.axes) {
        combinations *= static_cast<double>(axis.values.size());
    }
    return combinations == static_cast<double>(table.efficiency.size());
}

/// For each axis, the squared deviations along the lines of the grid that run that way.
std::vector<double> exact_effects(const PointTable& table) {
    const std::size_t points = table.efficiency.size();
    std::vector<double> grid(points);
    for (std::size_t point = 0; point < points; ++point) {
        std::size_t cell = 0;
        for (std::size_t axis = table.axes.size(); axis-- > 0;) {
            cell = cell * table.axes[axis].values.size() + table.row(point)[axis];
        }
        grid[cell] = table.efficiency[point];
    }
    std::vector<double> effects;
    std::size_t stride = 1;
    for (const Axis& axis : table.axes) {
        const std::size_t length = axis.values.size();
        const auto line_of = [&](std::size_t cell) {
            return cell / (stride * length) * stride + cell % stride;
        };
        std::vector<double> sums(points / length);
        for (std::size_t cell = 0; cell < points; ++cell) {
            sums[line_of(cell)] += grid[cell];
        }
        double& effect = effects.emplace_back();
        for (std::size_t cell = 0; cell < points; ++cell) {
            const double deviation = grid[cell] - sums[line_of(cell)] / static_cast<double>(length);
            effect += deviation * deviation;
        }
        stride *= length;
    }
    return effects;
}

/// Changes one parameter at a time, at points drawn evenly from all combinations, so that where
/// the search chose to look has no weight. The trees share no measurement, so in the product of
/// their two changes what each has learnt of noise averages to nothing.
void add_effects(const PointTable& table, const EfficiencyTree& one, const EfficiencyTree& other,
                 std::size_t probes, Random& random, std::vector<double>& effects) {
    std::vector<Level> row(table.axes.size());
    for (std::size_t probe = 0; probe < probes; ++probe) {
        for (std::size_t axis = 0; axis < row.size(); ++axis) {
            row[axis] = random.below(table.axes[axis].values.size());
        }
        const double by_one = one.predict(row);
        const double by_other = other.predict(row);
        for (std::size_t axis = 0; axis < row.size(); ++axis) {
            const std::size_t values = table.axes[axis].values.size();
            const Level kept = row[axis];
            row[axis] = (kept + 1 + random.below(values - 1)) % values;
            // A free draw would give the same value, and no change, once in `values` times.
            effects[axis] += (one.predict(row) - by_one) * (other.predict(row) - by_other) *
                             (1 - 1 / static_cast<double>(values));
            row[axis] = kept;
        }
    }
}

/// Predictions by trees that had not seen the point.
class HeldOut {
public:
    explicit HeldOut(const PointTable& table)
        : table_(table), sums_(table.efficiency.size()), counts_(table.efficiency.size()) {}

    void add(const EfficiencyTree& tree, std::span<const std::uint32_t> points) {
        for (const std::uint32_t point : points) {
            sums_[point] += tree.predict(table_.row(point));
            ++counts_[point];
        }
    }

    [[nodiscard]] double fit() const {
        const double mean = sum_of(table_.efficiency) / static_cast<double>(sums_.size());
        double missed = 0;
        double spread = 0;
        for (std::size_t point = 0; point < sums_.size(); ++point) {
            if (counts_[point] > 0) {
                const double actual = table_.efficiency[point];
                const double error = actual - sums_[point] / counts_[point];
                missed += error * error;
                spread += (actual - mean) * (actual - mean);
            }
        }
        return spread > 0 ? std::max(0.0, 1 - missed / spread) : 0;
    }

private:
    const PointTable& table_;
    std::vector<double> sums_;
    std::vector<double> counts_;
};

std::vector<double> modelled_effects(const PointTable& table, std::optional<double>& fit) {
    std::vector<std::uint32_t> order(table.efficiency.size());
    std::iota(order.begin(), order.end(), 0);
    Random random(1);
    random.shuffle(order);
    const std::size_t half = std::min(order.size() / 2, most_points_per_tree);
    const std::size_t pairs = std::min<std::size_t>(points_in_all_trees / (2 * half), 128);
    // In a large table the same points must be predicted by several trees for the fit to be fair.
    const std::vector<std::uint32_t> checked(
        order.begin(), order.begin() + std::min<std::ptrdiff_t>(std::ssize(order), 2048));
    std::vector<double> effects(table.axes.size());
    HeldOut held_out(table);
    for (std::size_t pair = 0; pair < pairs; ++pair) {
        random.shuffle(order);
        std::vector<EfficiencyTree> trees;
        for (const std::size_t start : {std::size_t{0}, half}) {
            const std::span own = std::span(order).subspan(start, half);
            trees.emplace_back(table, own, random);
            std::ranges::sort(own);
            std::vector<std::uint32_t> unseen = checked;
            std::erase_if(unseen,
                          [&](auto point) { return std::ranges::binary_search(own, point); });
            held_out.add(trees.back(), unseen);
        }
        add_effects(table, trees[0], trees[1], probes_in_all / pairs, random, effects);
    }
    fit = held_out.fit();
    for (double& effect : effects) {
        effect = std::max(effect, 0.0);
    }
    return effects;
}

/// Nothing, with the reason noted, if the points do not support an answer.
std::vector<double> effects_of(const PointTable& table, PlatformExplanation& answer) {
    const auto refuse = [&answer](const char* reason) {
        answer.reason = reason;
        return std::vector<double>{};
    };
    if (table.axes.empty()) {
        return refuse("no parameter was measured with two values");
    }
    if (answer.failed == answer.points) {
        return refuse("every point failed");
    }
    if (std::ranges::min(table.efficiency) == std::ranges::max(table.efficiency)) {
        return refuse("every point took the same time");
    }
    answer.exact = is_whole_grid(table);
    if (answer.exact) {
        return exact_effects(table);
    }
    if (table.efficiency.size() < least_points) {
        return refuse("too few points were measured; sweep with a larger budget");
    }
    std::vector<double> effects = modelled_effects(table, answer.fit);
    if (answer.fit < least_fit || sum_of(effects) == 0) {
        return refuse("the measured points do not predict each other: either noise outweighs "
                      "every parameter, or a larger budget is needed");
    }
    return effects;
}

ParameterEffect outcomes_along(const PointTable& table, std::size_t position) {
    const Axis& axis = table.axes[position];
    std::vector<ValueOutcome> values(axis.values.size());
    for (std::size_t point = 0; point < table.efficiency.size(); ++point) {
        ValueOutcome& outcome = values[table.row(point)[position]];
        ++outcome.points;
        outcome.failed += table.efficiency[point] == 0 ? 1 : 0;
        outcome.best_efficiency = std::max(outcome.best_efficiency, table.efficiency[point]);
    }
    std::vector<Level> listed(values.size());
    std::iota(listed.begin(), listed.end(), 0);
    std::ranges::sort(listed, {}, [&values](Level level) {
        return std::pair(-values[level].best_efficiency, level);
    });
    listed.resize(std::min(listed.size(), listed_values));
    std::ranges::sort(listed);
    ParameterEffect effect{.name = axis.name, .distinct_values = std::ssize(values)};
    for (const Level level : listed) {
        effect.values.emplace_back(values[level]).value = axis.values[level];
    }
    return effect;
}

} // namespace

PlatformExplanation explain_points(const PointTable& table) {
    PlatformExplanation answer{.points = std::ssize(table.efficiency),
                               .failed = std::ranges::count(table.efficiency, 0.0)};
    const std::vector<double> effects = effects_of(table, answer);
    for (std::size_t axis = 0; axis < table.axes.size(); ++axis) {
        answer.parameters.push_back(outcomes_along(table, axis));
        if (!effects.empty()) {
            answer.parameters.back().importance = effects[axis] / sum_of(effects);
        }
    }
    std::ranges::sort(answer.parameters, {}, [](const ParameterEffect& parameter) {
        return std::pair<double, const std::string&>(-parameter.importance.value_or(0),
                                                     parameter.name);
    });
    return answer;
}

} // namespace crosstune::analysis
