// Seeded random numbers that are the same with every compiler, unlike those of <random>.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace crosstune::inline system {

/// The value at `position` of the SplitMix64 sequence that starts from `seed`.
constexpr std::uint64_t random_at(std::uint64_t seed, std::uint64_t position) {
    std::uint64_t bits = seed + (position + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

class Random {
public:
    explicit Random(std::uint64_t seed) : seed_(random_at(seed, 0)) {}

    std::uint64_t below(std::uint64_t bound) { return random_at(seed_, drawn_++) % bound; }
    /// In [0, 1).
    double uniform() { return static_cast<double>(random_at(seed_, drawn_++) >> 11) * 0x1p-53; }

    template <class T>
    void shuffle(std::vector<T>& items) {
        for (std::size_t i = items.size(); i > 1; --i) {
            std::swap(items[i - 1], items[below(i)]);
        }
    }

private:
    std::uint64_t seed_;
    std::uint64_t drawn_ = 0;
};

} // namespace crosstune::inline system
