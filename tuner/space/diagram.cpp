#include "tuner/space/diagram.hpp"

#include "tuner/space/constraints.hpp"
#include "tuner/space/partial_values.hpp"

#include <algorithm>
#include <array>

namespace crosstune::space {
namespace {

constexpr std::size_t max_edges = 6'000'000;
constexpr std::size_t max_checks = 60'000'000;
constexpr std::size_t max_layer_digits = 8'000'000;
constexpr std::size_t max_merged_nodes = 500'000;
constexpr std::uint32_t no_node = UINT32_MAX;

/// What beginnings must have in common to share a node. Digits are much quicker to compare.
enum class Merge : std::uint8_t { by_digits, by_partial_values };

/// The nodes at one depth. Each is the digits that later constraints read, and then whether a
/// constraint was faulty on the way there.
class Frontier {
public:
    /// Starts afresh as the one after `before`, in the memory that it has.
    void begin(const Constraints& constraints, std::size_t depth, const Frontier& before,
               Merge merge) {
        partial_ = merge == Merge::by_digits ? nullptr
                                             : std::make_unique<PartialValues>(constraints, depth);
        live_.clear();
        for (std::size_t parameter = 0; parameter < depth; ++parameter) {
            if (constraints.last_use(parameter) > depth) {
                live_.push_back(parameter);
            }
        }
        // Unless something is forgotten, different nodes have different children.
        merges_ = partial_ || !std::ranges::includes(live_, before.live_);
        size_ = 0;
        digits_.clear();
        nodes_.clear();
        key_.resize(live_.size() + 1);
        const std::size_t values = constraints.parameters()[depth - 1].values.size();
        const std::size_t children = constraints.last_use(depth - 1) > depth ? values : 1;
        digits_.reserve(std::min(before.size() * children * key_.size(), max_layer_digits));
    }

    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] bool is_too_large() const {
        return digits_.size() > max_layer_digits || nodes_.size() > max_merged_nodes;
    }

    std::uint32_t node_for(const Point& point, bool faulty) {
        for (std::size_t i = 0; i < live_.size(); ++i) {
            key_[i] = point[live_[i]];
        }
        key_.back() = faulty ? 1 : 0;
        if (partial_) {
            partial_->write_key(point, partial_key_);
            partial_key_.push_back(key_.back());
        }
        if (merges_) {
            if (const auto [known, is_new] =
                    nodes_.try_emplace(partial_ ? partial_key_ : key_, size_);
                !is_new) {
                return known->second;
            }
        }
        digits_.insert(digits_.end(), key_.begin(), key_.end());
        return size_++;
    }

    /// Writes the node's digits into the point, and returns whether it is faulty.
    bool restore(std::uint32_t node, Point& point) const {
        const std::uint32_t* digits = &digits_[node * (live_.size() + 1)];
        for (const std::size_t parameter : live_) {
            point[parameter] = *digits++;
        }
        return *digits != 0;
    }

private:
    std::vector<std::size_t> live_;
    bool merges_ = false;
    std::uint32_t size_ = 0;
    std::vector<std::uint32_t> digits_;
    PointMap<std::uint32_t> nodes_;
    Point key_{0};
    /// With it, a node's digits are those of the first beginning that came to it.
    std::unique_ptr<PartialValues> partial_;
    Point partial_key_;
};

} // namespace

class Diagram::Builder {
public:
    Builder(const Constraints& constraints, Merge merge)
        : constraints_(constraints), merge_(merge), point_(constraints.parameters().size()) {}

    std::optional<Diagram> build() {
        const Verdict at_root = constraints_.check(0, point_);
        if (at_root == Verdict::broken) {
            diagram_.count_paths({0});
            return std::move(diagram_);
        }
        frontier_.node_for(point_, at_root == Verdict::faulty);
        for (std::size_t depth = 0; depth < point_.size(); ++depth) {
            if (!add_layer(depth)) {
                return std::nullopt;
            }
        }
        const std::vector<double> faulty_ends = ends(true);
        const bool has_fault = std::ranges::count(faulty_ends, 1.0) > 0;
        diagram_.count_paths(has_fault ? faulty_ends : ends(false));
        if (has_fault) {
            constraints_.refuse_fault(diagram_.at(0));
        }
        return std::move(diagram_);
    }

private:
    bool add_layer(std::size_t depth) {
        Layer& layer = diagram_.layers_.emplace_back();
        const std::size_t values = constraints_.parameters()[depth].values.size();
        if ((checks_ += frontier_.size() * values) > max_checks) {
            return false;
        }
        layer.first.reserve(frontier_.size() + 1);
        layer.edges.reserve(std::min(frontier_.size() * values, max_edges));
        // A parameter with one value changes nothing that a constraint could see.
        if (values == 1) {
            for (std::uint32_t node = 0; node < frontier_.size(); ++node) {
                layer.edges.push_back({0, node});
                layer.first.push_back(node + 1);
            }
            return (edges_ += layer.edges.size()) <= max_edges;
        }
        next_.begin(constraints_, depth + 1, frontier_, merge_);
        for (std::uint32_t node = 0; node < frontier_.size(); ++node) {
            add_edges(depth, node, layer);
            if (next_.is_too_large() || edges_ + layer.edges.size() > max_edges) {
                return false;
            }
        }
        edges_ += layer.edges.size();
        std::swap(frontier_, next_);
        return true;
    }

    void add_edges(std::size_t depth, std::uint32_t node, Layer& layer) {
        const bool was_faulty = frontier_.restore(node, point_);
        const bool is_read_later = constraints_.last_use(depth) > depth + 1;
        constraints_.check_each(depth + 1, point_, verdicts_);
        std::array<std::uint32_t, 2> children{no_node, no_node};
        for (std::uint32_t digit = 0; digit < verdicts_.size(); ++digit) {
            const Verdict verdict = verdicts_[digit];
            if (verdict == Verdict::broken) {
                continue;
            }
            const bool faulty = was_faulty || verdict == Verdict::faulty;
            std::uint32_t& child = children[faulty ? 1 : 0];
            if (child == no_node || is_read_later) {
                point_[depth] = digit;
                child = next_.node_for(point_, faulty);
            }
            layer.edges.push_back({digit, child});
        }
        layer.first.push_back(layer.edges.size());
    }

    std::vector<double> ends(bool faulty) {
        std::vector<double> counted;
        for (std::uint32_t node = 0; node < frontier_.size(); ++node) {
            counted.push_back(frontier_.restore(node, point_) == faulty ? 1 : 0);
        }
        return counted;
    }

    const Constraints& constraints_;
    Merge merge_;
    Diagram diagram_;
    Frontier frontier_;
    Frontier next_;
    std::vector<Verdict> verdicts_;
    Point point_;
    std::size_t edges_ = 0;
    std::size_t checks_ = 0;
};

std::optional<Diagram> Diagram::of(const Constraints& constraints) {
    if (auto diagram = Builder(constraints, Merge::by_digits).build()) {
        return diagram;
    }
    return Builder(constraints, Merge::by_partial_values).build();
}

Diagram Diagram::of(std::vector<Point> points) {
    std::ranges::sort(points);
    Diagram diagram;
    std::vector<Layer>& layers = diagram.layers_;
    layers.resize(points.front().size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        const std::size_t shared =
            i == 0 ? 0 : std::ranges::mismatch(points[i], points[i - 1]).in1 - points[i].begin();
        for (std::size_t depth = shared; depth < layers.size(); ++depth) {
            Layer& layer = layers[depth];
            const auto edges = static_cast<std::uint32_t>(layer.edges.size());
            if (i > 0 && depth > shared) {
                layer.first.push_back(edges);
            }
            layer.edges.push_back({points[i][depth], depth + 1 < layers.size() ? edges : 0});
        }
    }
    for (Layer& layer : layers) {
        layer.first.push_back(layer.edges.size());
    }
    diagram.count_paths({1});
    return diagram;
}

void Diagram::count_paths(std::vector<double> ends) {
    layers_.emplace_back().paths = std::move(ends);
    for (std::size_t depth = layers_.size() - 1; depth-- > 0;) {
        Layer& layer = layers_[depth];
        layer.paths.resize(layer.first.size() - 1);
        for (std::size_t node = 0; node < layer.paths.size(); ++node) {
            for (std::uint32_t edge = layer.first[node]; edge < layer.first[node + 1]; ++edge) {
                layer.paths[node] += layers_[depth + 1].paths[layer.edges[edge].child];
            }
        }
    }
}

Diagram::Edge Diagram::follow(std::size_t depth, std::uint32_t node, double& position) const {
    const Layer& layer = layers_[depth];
    Edge taken{};
    for (std::uint32_t edge = layer.first[node]; edge < layer.first[node + 1]; ++edge) {
        const double paths = layers_[depth + 1].paths[layer.edges[edge].child];
        taken = paths > 0 ? layer.edges[edge] : taken;
        if (position < paths) {
            break;
        }
        position -= paths;
    }
    return taken;
}

Point Diagram::at(double position) const {
    Point point(layers_.size() - 1);
    std::uint32_t node = 0;
    for (std::size_t depth = 0; depth < point.size(); ++depth) {
        const Edge edge = follow(depth, node, position);
        point[depth] = edge.digit;
        node = edge.child;
    }
    return point;
}

Point Diagram::sample(Random& random) const {
    Point point(layers_.size() - 1);
    std::uint32_t node = 0;
    for (std::size_t depth = 0; depth < point.size(); ++depth) {
        double position = random.uniform() * layers_[depth].paths[node];
        const Edge edge = follow(depth, node, position);
        point[depth] = edge.digit;
        node = edge.child;
    }
    return point;
}

bool Diagram::contains(const Point& point) const {
    std::uint32_t node = 0;
    for (std::size_t depth = 0; depth < point.size(); ++depth) {
        const Layer& layer = layers_[depth];
        const auto end = layer.edges.begin() + layer.first[node + 1];
        const auto edge = std::ranges::lower_bound(layer.edges.begin() + layer.first[node], end,
                                                   point[depth], {}, &Edge::digit);
        if (edge == end || edge->digit != point[depth]) {
            return false;
        }
        node = edge->child;
    }
    return true;
}

} // namespace crosstune::space
