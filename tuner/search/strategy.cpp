#include "tuner/search/strategy.hpp"

#include <algorithm>

namespace crosstune::search {

bool is_better(const Observation& a, const Observation& b) {
    return a.cost == b.cost ? a.point < b.point : a.cost && (!b.cost || *a.cost < *b.cost);
}

std::optional<space::Point> Strategy::ask() {
    std::optional<space::Point> point = propose();
    if (point) {
        taken_.insert(*point);
        pending_.push_back(*point);
    }
    return point;
}

void Strategy::tell(const space::Point& point, statistics::Cost cost) {
    withdraw(point);
    taken_.insert(point);
    observations_.push_back({point, cost});
}

void Strategy::withdraw(const space::Point& point) { std::erase(pending_, point); }

std::vector<std::size_t> Strategy::leaders(std::size_t count) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 0; i < observations_.size(); ++i) {
        if (const statistics::Cost& cost = observations_[i].cost) {
            ranked.emplace_back(*cost, i);
        }
    }
    std::vector<std::size_t> positions(std::min(count, ranked.size()));
    std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(positions));
    for (std::size_t i = 0; i < positions.size(); ++i) {
        positions[i] = ranked[i].second;
    }
    return positions;
}

bool Strategy::is_free(const space::Point& point) const {
    return !taken_.contains(point) && (!setup_.may_propose || setup_.may_propose(point));
}

std::optional<space::Point> Strategy::first_free() {
    if (!in_order_) {
        in_order_ = space().in_order();
    }
    std::optional<space::Point> point = in_order_();
    while (point && !is_free(*point)) {
        point = in_order_();
    }
    return point;
}

std::optional<space::Point> Strategy::random_free() {
    for (int attempt = 0; attempt < 200; ++attempt) {
        if (space::Point point = space().sample(random_); is_free(point)) {
            return point;
        }
    }
    return first_free();
}

space::Point Strategy::mutated(space::Point point, int changes) {
    for (int attempt = 0; changes > 0 && attempt < 50 && !point.empty(); ++attempt) {
        const std::size_t i = random_.below(point.size());
        if (const std::size_t values = space().parameters()[i].values.size(); values > 1) {
            point[i] = (point[i] + 1 + random_.below(values - 1)) % values;
            --changes;
        }
    }
    return point;
}

} // namespace crosstune::search
