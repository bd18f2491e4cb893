// NOLINTBEGIN(bugprone-suspicious-include): a kernel's entry is a template, with no header
#include "kernels/suite/himeno/himeno.cpp"
#include "kernels/suite/himeno/reference.cpp"
#include "kernels/suite/jacobi/jacobi.cpp"
#include "kernels/suite/jacobi/reference.cpp"
#include "kernels/suite/stencil7/reference.cpp"
#include "kernels/suite/stencil7/stencil7.cpp"
#include "kernels/suite/triad/reference.cpp"
#include "kernels/suite/triad/triad.cpp"
// NOLINTEND(bugprone-suspicious-include)

#include "tuner/random.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace {

/// A row-major array of seeded values in [0, 1).
template <class T, int Rank>
struct Array {
    ct::array_handle handle{};
    std::vector<T> values;

    Array(std::uint64_t seed, const std::vector<ct::index>& shape) {
        ct::index elements = 1;
        for (int d = Rank - 1; d >= 0; --d) {
            handle.extent[d] = shape[d];
            handle.stride[d] = elements;
            elements *= shape[d];
        }
        ct::Random random(seed);
        values.resize(elements);
        std::ranges::generate(values, [&] { return static_cast<T>(random.below(1000)) / 1000; });
    }

    T* data() { return values.data(); }
    ct::view<T, Rank> view() {
        handle.data = data();
        return ct::view<T, Rank>(handle);
    }
    [[nodiscard]] bool matches(const Array& other, double tolerance) const {
        return std::ranges::equal(values, other.values,
                                  [=](T a, T b) { return std::abs(a - b) <= tolerance; });
    }
};

constexpr ct::launch_settings launch{.teams = 3, .collapse = 2, .tile = {0, 4, 0}};

} // namespace

TEST_CASE("triad matches its reference") {
    constexpr ct::index n = 1009;
    Array<double, 1> a(1, {n});
    Array<double, 1> b(2, {n});
    Array<double, 1> c(3, {n});
    auto expected = a;
    const ct::host_queue<true> queue(launch);
    triad(queue, a.view(), b.view(), c.view(), 0.4, n);
    triad_reference(expected.data(), b.data(), c.data(), 0.4, n);
    CHECK(a.matches(expected, 1e-14));
}

TEST_CASE("jacobi matches its reference") {
    for (const ct::index n : {1, 3, 29}) {
        Array<double, 2> u(1, {n, n});
        Array<double, 2> next(2, {n, n});
        auto expected = u;
        const ct::host_queue<true> queue(launch);
        jacobi(queue, u.view(), next.view(), n, 3);
        jacobi_reference(expected.data(), next.data(), n, 3);
        CHECK(u.matches(expected, 1e-14));
    }
}

TEST_CASE("stencil7 matches its reference") {
    constexpr ct::index n = 21;
    Array<double, 3> out(1, {n, n, n});
    Array<double, 3> in(2, {n, n, n});
    auto expected = out;
    const ct::host_queue<true> queue(launch);
    stencil7(queue, out.view(), in.view(), 0.4, 0.1, n);
    stencil7_reference(expected.data(), in.data(), 0.4, 0.1, n);
    CHECK(out.matches(expected, 1e-14));
}

TEST_CASE("himeno matches its reference") {
    constexpr ct::index ni = 5;
    constexpr ct::index nj = 9;
    constexpr ct::index nk = 37;
    Array<float, 3> p(1, {ni, nj, nk});
    Array<float, 3> next(2, {ni, nj, nk});
    Array<float, 3> source(3, {ni, nj, nk});
    Array<float, 3> mask(4, {ni, nj, nk});
    Array<float, 4> a(5, {4, ni, nj, nk});
    Array<float, 4> b(6, {3, ni, nj, nk});
    Array<float, 4> c(7, {3, ni, nj, nk});
    Array<double, 1> residual(8, {1});
    auto expected = p;
    double expected_residual = 0;
    const ct::host_queue<true> queue(launch);
    himeno(queue, p.view(), residual.view(), next.view(), a.view(), b.view(), c.view(),
           source.view(), mask.view(), 0.8F, ni, nj, nk);
    himeno_reference(expected.data(), &expected_residual, next.data(), a.data(), b.data(), c.data(),
                     source.data(), mask.data(), 0.8F, ni, nj, nk);
    CHECK(p.matches(expected, 1e-5));
    CHECK(residual.values[0] == doctest::Approx(expected_residual).epsilon(1e-5));
}
