#include "tuner/search/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstune {
namespace {

using Maker = std::unique_ptr<Strategy> (*)(const StrategySetup&);

const std::map<std::string, Maker, std::less<>> makers{
    {"auto", make_model},  {"evolution", make_evolution}, {"exhaustive", make_exhaustive},
    {"local", make_local}, {"model", make_model},         {"random", make_random},
};

Maker maker_of(std::string_view name, bool covers) {
    check_strategy(name);
    return name == "auto" && covers ? make_exhaustive : makers.find(name)->second;
}

} // namespace

bool is_better(const Observation& a, const Observation& b) {
    return a.cost == b.cost ? a.point < b.point : a.cost && (!b.cost || *a.cost < *b.cost);
}

std::optional<Point> Strategy::ask() {
    std::optional<Point> point = propose();
    if (point) {
        taken_.insert(*point);
        pending_.push_back(*point);
    }
    return point;
}

void Strategy::tell(const Point& point, Cost cost) {
    withdraw(point);
    taken_.insert(point);
    observations_.push_back({point, cost});
}

void Strategy::withdraw(const Point& point) { std::erase(pending_, point); }

std::vector<std::size_t> Strategy::leaders(std::size_t count) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t i = 0; i < observations_.size(); ++i) {
        if (const Cost& cost = observations_[i].cost) {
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

bool Strategy::is_free(const Point& point) const {
    return !taken_.contains(point) && (!setup_.may_propose || setup_.may_propose(point));
}

std::optional<Point> Strategy::first_free() {
    if (!in_order_) {
        in_order_ = space().in_order();
    }
    std::optional<Point> point = in_order_();
    while (point && !is_free(*point)) {
        point = in_order_();
    }
    return point;
}

std::optional<Point> Strategy::random_free() {
    for (int attempt = 0; attempt < 200; ++attempt) {
        if (Point point = space().sample(random_); is_free(point)) {
            return point;
        }
    }
    return first_free();
}

Point Strategy::mutated(Point point, int changes) {
    for (int attempt = 0; changes > 0 && attempt < 50 && !point.empty(); ++attempt) {
        const std::size_t i = random_.below(point.size());
        if (const std::size_t values = space().parameters()[i].values.size(); values > 1) {
            point[i] = (point[i] + 1 + random_.below(values - 1)) % values;
            --changes;
        }
    }
    return point;
}

void check_strategy(std::string_view name) {
    if (!makers.contains(name)) {
        throw InputError(fmt::format(R"(unknown strategy "{}" ({}))", name,
                                     suggest(name, keys_of(makers), "strategies")));
    }
}

std::unique_ptr<Strategy> make_strategy(std::string_view name, bool covers,
                                        const StrategySetup& setup) {
    return maker_of(name, covers)(setup);
}

bool learns(std::string_view name, bool covers) {
    const Maker maker = maker_of(name, covers);
    return maker != make_exhaustive && maker != make_random;
}

bool uses_sources(std::string_view name, bool covers) {
    return maker_of(name, covers) == make_model;
}

} // namespace crosstune
