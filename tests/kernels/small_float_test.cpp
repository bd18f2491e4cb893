#include <crosstune/small_float.hpp>
#include <doctest/doctest.h>

#include <bit>
#include <cmath>

namespace {

template <class T>
T from_bits(unsigned bits) {
    return std::bit_cast<T>(static_cast<decltype(T::bits)>(bits));
}

/// By the formats' definition, with no bit of the code under test.
template <class T>
double defined_value(unsigned bits) {
    const int bias = (1 << (T::exponent_bits - 1)) - 1;
    const int exponent = static_cast<int>(bits >> T::fraction_bits);
    const double fraction = std::ldexp(bits % (1U << T::fraction_bits), -T::fraction_bits);
    return exponent == 0 ? std::ldexp(fraction, 1 - bias)
                         : std::ldexp(1 + fraction, exponent - bias);
}

} // namespace

TEST_CASE_TEMPLATE("every small float has its value, and rounds to the nearest even", T,
                   crosstune::f16, crosstune::bf16, crosstune::fp8, crosstune::fp8_e5m2) {
    int wrong = 0;
    for (unsigned bits = 0; bits < T::largest_bits; ++bits) {
        const auto value = static_cast<float>(defined_value<T>(bits));
        const auto middle = static_cast<float>((value + defined_value<T>(bits + 1)) / 2);
        wrong += from_bits<T>(bits) != value || from_bits<T>(bits | T::sign_bit) != -value ||
                 T(value).bits != bits || T(middle).bits != bits + bits % 2 ||
                 T(std::nextafter(middle, 0.0F)).bits != bits ||
                 T(-std::nextafter(middle, INFINITY)).bits != ((bits + 1) | T::sign_bit);
    }
    CHECK(wrong == 0);
    CHECK(std::isnan(T(NAN)));
    CHECK(static_cast<float>(T(3.4e38F)) == (T::has_infinity ? INFINITY : 448));
}
