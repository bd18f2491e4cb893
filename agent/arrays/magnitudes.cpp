#include "agent/arrays/magnitudes.hpp"

#include "agent/arrays/array.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace crosstune::arrays {
namespace {

constexpr std::size_t parting_binades = 10;
/// Fewer than this share of the values may be small by chance, and are no group.
constexpr double least_group_share = 1e-3;
constexpr double large_share = 0.99;
constexpr std::int64_t fair_sample = 64;

} // namespace

Magnitudes::Magnitudes(ElementType type, const std::byte* dense, std::int64_t count) {
    with_element_type(type, [&]<class T>(T) {
        for (const T value : std::span(reinterpret_cast<const T*>(dense), count)) {
            ++counts_[binade_of(static_cast<double>(value))];
        }
    });
    counts_.back() = 0; // Infinities and NaNs.
}

std::int64_t Magnitudes::count_in(std::size_t begin, std::size_t end) const {
    return std::accumulate(&counts_[begin], &counts_[end], std::int64_t{0});
}

double Magnitudes::quantile_in(std::size_t begin, std::size_t end, double share) const {
    const double wanted = share * static_cast<double>(count_in(begin, end));
    std::int64_t seen = 0;
    for (std::size_t binade = begin; binade < end; ++binade) {
        seen += counts_[binade];
        if (seen > 0 && static_cast<double>(seen) >= wanted) {
            return std::min(std::bit_cast<double>(std::uint64_t{binade + 1} << 52),
                            std::numeric_limits<double>::max());
        }
    }
    return 0;
}

ByBinade Magnitudes::scales() const {
    ByBinade scales{};
    const double least = least_group_share * static_cast<double>(count_in(1, binades - 1));
    std::size_t begin = 1;
    const auto end_group = [&](std::size_t end) {
        std::fill(&scales[begin], &scales[end], quantile_in(begin, end, large_share));
        begin = end;
    };
    for (std::size_t binade = 1, last = 0; binade < binades - 1; ++binade) {
        if (counts_[binade] == 0) {
            continue;
        }
        if (last > 0 && binade - last > parting_binades &&
            static_cast<double>(count_in(begin, binade)) >= least) {
            end_group(binade);
        }
        last = binade;
    }
    end_group(binades - 1);
    scales[0] = scales[1];
    return scales;
}

ByBinade Magnitudes::pooled(const ByBinade& values) const {
    const ByBinade groups = scales();
    ByBinade pooled{};
    double largest = 0;
    for (std::size_t binade = 0; binade < binades; ++binade) {
        std::int64_t seen = 0;
        for (std::size_t other = binade; counts_[binade] > 0 && seen < fair_sample &&
                                         other < binades && groups[other] == groups[binade];
             ++other) {
            seen += counts_[other];
            largest = std::max(largest, values[other]);
        }
        pooled[binade] = largest;
    }
    return pooled;
}

} // namespace crosstune::arrays
