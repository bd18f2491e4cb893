#pragma once

#include "system/random.hpp"

#include <unordered_map>
#include <unordered_set>

namespace crosstune::space {

/// Settings in compact form: for each parameter, the position of its value in its list.
using Point = std::vector<std::uint32_t>;

struct PointHash {
    std::size_t operator()(const Point& point) const {
        std::uint64_t bits = 0;
        for (const std::uint32_t digit : point) {
            bits = bits * 0x100000001B3 + digit;
        }
        return random_at(bits, 0);
    }
};

using PointSet = std::unordered_set<Point, PointHash>;
template <class T>
using PointMap = std::unordered_map<Point, T, PointHash>;

} // namespace crosstune::space
