#include "agent/arrays/array.hpp"
#include "agent/arrays/magnitudes.hpp"
#include "system/processes/cores.hpp"

#include <doctest/doctest.h>

#include <numeric>

using namespace crosstune;

namespace {

/// Three rows of five, holding 1 to 15 when it is loaded.
struct SmallArray {
    explicit SmallArray(const char* layout)
        : array(argument, 0, {3, 5}, place(parse_layout(layout, 2), {3, 5}, sizeof(double)),
                cores) {
        std::iota(dense.begin(), dense.end(), 1.0);
    }

    [[nodiscard]] std::byte* bytes() { return reinterpret_cast<std::byte*>(dense.data()); }
    [[nodiscard]] double* elements() { return static_cast<double*>(array.handle()->data); }
    [[nodiscard]] std::string mismatch(double rtol = 0) {
        return array.compare(bytes(), {.rtol = rtol}, false).value_or("");
    }

    Argument argument{.name = "field", .role = Role::out};
    std::vector<int> cores = affinity();
    std::array<double, 15> dense{};
    arrays::Array array;
};

} // namespace

TEST_CASE("an array gives back what it was loaded with, in every layout") {
    for (const char* layout : {"row", "column", "row+pad", "column+pad", "aosoa4"}) {
        INFO(layout);
        SmallArray small(layout);
        CHECK_FALSE(small.array.was_written());
        CHECK(small.mismatch().c_str() == doctest::Contains("15 of 15 elements wrong"));
        small.array.load(small.bytes());
        CHECK(small.array.was_written());
        CHECK(small.mismatch().empty());
        CHECK_FALSE(small.array.check_guards());
        std::array<double, 15> stored{};
        small.array.store(reinterpret_cast<std::byte*>(stored.data()));
        CHECK(stored == small.dense);
    }
}

TEST_CASE("one element beyond the tolerance fails an array, and a NaN always does") {
    SmallArray small("column");
    small.array.load(small.bytes());
    REQUIRE(small.elements()[1] == 6);
    small.elements()[1] = 6.03;
    CHECK(small.mismatch(1e-3).c_str() == doctest::Contains("1 of 15 elements wrong"));
    CHECK(small.mismatch(1e-2).empty());
    small.elements()[1] = std::nan("");
    CHECK_FALSE(small.mismatch(1e9).empty());
}

TEST_CASE("a write on either side of an array is found, with its index") {
    for (const int position : {-1, 15, 22}) {
        SmallArray small("row");
        small.elements()[position] = 0;
        CHECK(small.array.check_guards() == "wrote out of bounds: element " +
                                                std::to_string(position) +
                                                " of field, which has 15");
    }
}

TEST_CASE("a few huge markers do not set the scale of the other values") {
    std::vector<double> values(1000, 3e-9);
    values[7] = 1e30;
    const arrays::Magnitudes magnitudes(
        ElementType::f64, reinterpret_cast<const std::byte*>(values.data()), std::ssize(values));
    const arrays::ByBinade scales = magnitudes.scales();
    CHECK(scales[arrays::binade_of(3e-9)] >= 3e-9);
    CHECK(scales[arrays::binade_of(3e-9)] < 6e-9);
    CHECK(scales[arrays::binade_of(0)] == scales[arrays::binade_of(3e-9)]);
    CHECK(scales[arrays::binade_of(1e30)] >= 1e30);
}
