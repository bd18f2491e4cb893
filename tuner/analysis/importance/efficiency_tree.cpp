#include "tuner/analysis/importance/efficiency_tree.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace crosstune::analysis {
namespace {

struct Tally {
    Level level = 0;
    double count = 0;
    double sum = 0;
};

/// A gain below this is rounding.
constexpr double least_gain = 1e-12;

} // namespace

class EfficiencyTree::Builder {
public:
    Builder(const PointTable& table, std::size_t points, Random& random, std::vector<Node>& nodes)
        : table_(table), random_(random), nodes_(nodes), most_in_leaf_(1 + points / 160),
          axes_(table.axes.size()) {
        std::iota(axes_.begin(), axes_.end(), 0);
        for (const Axis& axis : table.axes) {
            by_level_.resize(std::max(by_level_.size(), axis.values.size()));
        }
    }

    void grow(std::size_t position, std::span<std::uint32_t> points) {
        Node node;
        for (const std::uint32_t point : points) {
            node.mean += table_.efficiency[point] / static_cast<double>(points.size());
        }
        double gain = 0;
        if (points.size() > most_in_leaf_) {
            random_.shuffle(axes_);
            for (const std::uint32_t axis : axes_) {
                tally(axis, points, node.mean);
                improve_split(axis, static_cast<double>(points.size()), node, gain);
            }
        }
        if (gain == 0) {
            nodes_[position] = std::move(node);
            return;
        }
        const auto second = std::ranges::partition(points, [&](std::uint32_t point) {
            return node.goes_first(table_.row(point)[node.axis]);
        });
        const std::size_t children = node.children = nodes_.size();
        nodes_[position] = std::move(node);
        nodes_.resize(children + 2);
        grow(children, points.first(points.size() - second.size()));
        grow(children + 1, points.last(second.size()));
    }

private:
    /// Leaves the levels that occur in `present_`, in the order in which a split may cut them.
    void tally(std::uint32_t axis, std::span<const std::uint32_t> points, double mean) {
        present_.clear();
        for (const std::uint32_t point : points) {
            const Level level = table_.row(point)[axis];
            if (by_level_[level].count++ == 0) {
                present_.push_back({level});
            }
            by_level_[level].sum += table_.efficiency[point] - mean;
        }
        for (Tally& entry : present_) {
            const Tally counted = std::exchange(by_level_[entry.level], {});
            entry = {entry.level, counted.count, counted.sum};
        }
        // Of all the ways to part unordered values in two, the best is a cut in order of mean.
        std::ranges::sort(present_, {}, [&](const Tally& entry) {
            return std::pair(table_.axes[axis].is_ordered ? 0 : entry.sum / entry.count,
                             entry.level);
        });
    }

    void improve_split(std::uint32_t axis, double total, Node& node, double& best_gain) {
        Tally first;
        std::size_t best_cut = 0;
        bool first_is_smaller = true;
        for (std::size_t cut = 1; cut < present_.size(); ++cut) {
            first.count += present_[cut - 1].count;
            first.sum += present_[cut - 1].sum;
            // The fall in the sum of squares, given that the sums are of deviations from the mean.
            const double gain = first.sum * first.sum * total / first.count / (total - first.count);
            if (gain > best_gain + least_gain) {
                best_gain = gain;
                best_cut = cut;
                first_is_smaller = 2 * first.count <= total;
            }
        }
        if (best_cut == 0) {
            return;
        }
        node.axis = axis;
        node.threshold = (present_[best_cut - 1].level + present_[best_cut].level) / 2;
        node.chosen.clear();
        if (table_.axes[axis].is_ordered) {
            return;
        }
        // A value that this node never saw then goes with most of its points.
        for (std::size_t i = 0; i < present_.size(); ++i) {
            if ((i < best_cut) == first_is_smaller) {
                node.chosen.push_back(present_[i].level);
            }
        }
        std::ranges::sort(node.chosen);
    }

    const PointTable& table_;
    Random& random_;
    std::vector<Node>& nodes_;
    /// In a large tree the last splits are most of the work, and learn little but noise.
    std::size_t most_in_leaf_;
    std::vector<std::uint32_t> axes_;
    std::vector<Tally> by_level_;
    std::vector<Tally> present_;
};

bool EfficiencyTree::Node::goes_first(Level level) const {
    return chosen.empty() ? level <= threshold : std::ranges::binary_search(chosen, level);
}

EfficiencyTree::EfficiencyTree(const PointTable& table, std::span<std::uint32_t> points,
                               Random& random)
    : nodes_(1) {
    nodes_.reserve(2 * points.size());
    Builder(table, points.size(), random, nodes_).grow(0, points);
}

double EfficiencyTree::predict(std::span<const Level> row) const {
    const Node* node = nodes_.data();
    while (node->children != 0) {
        node = &nodes_[node->children + (node->goes_first(row[node->axis]) ? 0 : 1)];
    }
    return node->mean;
}

} // namespace crosstune::analysis
