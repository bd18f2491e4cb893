// What bench/suite_contest.py does to whole arrays. Types are named as in kernel.json.
#include "tuner/kernel/portable/layout.hpp"

#include <crosstune/view.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace {

template <class Use>
void with_type(std::string_view type, Use use) {
    if (type == "f32") {
        use(float{});
    } else if (type == "f64") {
        use(double{});
    } else if (type == "i32") {
        use(int{});
    } else {
        use(long{});
    }
}

} // namespace

extern "C" {

/// Fills in the strides, and returns the number of elements, padding included.
long place(crosstune::array_handle* array, int rank, const char* layout, long element_bytes) {
    const crosstune::Placement placement =
        crosstune::place(crosstune::parse_layout(layout, rank),
                         {array->extent, array->extent + rank}, element_bytes);
    std::ranges::copy(placement.strides, array->stride);
    return placement.elements;
}

void fill(void* data, const char* type, long count, double low, double high, long seed) {
    with_type(type, [&]<class T>(T /*tag*/) {
#pragma omp parallel for
        for (long i = 0; i < count; ++i) {
            std::uint64_t bits = (i + (seed << 40)) * 0x9E3779B97F4A7C15;
            bits = (bits ^ (bits >> 29)) * 0xBF58476D1CE4E5B9;
            const double share = static_cast<int>(bits >> 40) * 0x1p-24;
            static_cast<T*>(data)[i] = static_cast<T>(low + (high - low) * share);
        }
    });
}

/// Between two layouts of one shape.
void copy(const crosstune::array_handle* to, const crosstune::array_handle* from, int rank,
          const char* type) {
    constexpr long strip = 4096;
    const int last = rank - 1;
    const long strips = (to->extent[last] + strip - 1) / strip;
    long count = strips;
    for (int d = 0; d < last; ++d) {
        count *= to->extent[d];
    }
    with_type(type, [&]<class T>(T /*tag*/) {
#pragma omp parallel for
        for (long number = 0; number < count; ++number) {
            auto* target = static_cast<T*>(to->data);
            const auto* source = static_cast<const T*>(from->data);
            for (long d = last - 1, rest = number / strips; d >= 0; rest /= to->extent[d--]) {
                target += rest % to->extent[d] * to->stride[d];
                source += rest % to->extent[d] * from->stride[d];
            }
            const long first = number % strips * strip;
            for (long i = first; i < std::min(first + strip, to->extent[last]); ++i) {
                target[i * to->stride[last]] = source[i * from->stride[last]];
            }
        }
    });
}

long count_wrong(const void* got, const void* expected, const char* type, long count, double rtol,
                 double atol) {
    long wrong = 0;
    with_type(type, [&]<class T>(T /*tag*/) {
        for (long i = 0; i < count; ++i) {
            const auto wanted = static_cast<double>(static_cast<const T*>(expected)[i]);
            const auto found = static_cast<double>(static_cast<const T*>(got)[i]);
            wrong += std::abs(found - wanted) <= atol + rtol * std::abs(wanted) ? 0 : 1;
        }
    });
    return wrong;
}
}
