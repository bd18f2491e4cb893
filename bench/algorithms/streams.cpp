// SAXPY, DAXPY and the triad on the algorithms, beside the OpenMP loops that they replace.
#include "bench/layouts/rounds.hpp"

#include <crosstune/algorithms.hpp>

#include <span>

namespace ct = crosstune;

namespace {

template <class T>
__attribute__((noinline)) void axpy_by_hand(T* y, const T* x, T a, long n) {
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < n; ++i) {
        y[i] += a * x[i];
    }
}

__attribute__((noinline)) void triad_by_hand(double* a, const double* b, const double* c,
                                             double scalar, long n) {
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < n; ++i) {
        a[i] = b[i] + scalar * c[i];
    }
}

/// Both work on the same memory, so that neither is luckier in its pages.
template <class T>
void compare(const std::string& name, const bench::Filled<T>& out, long n,
             const std::function<void()>& by_hand, const std::function<void()>& ours) {
    by_hand();
    const std::vector<T> expected(out.data(), out.data() + n);
    out.refill();
    ours();
    bench::require(std::equal(expected.begin(), expected.end(), out.data()), name);
    bench::time_pairs(name + " " + std::to_string(n), by_hand, ours);
}

template <class T>
void compare_axpy(const std::string& name, long n) {
    const bench::Filled<T> y(n);
    const bench::Filled<T> x(n);
    const T a = 0.25;
    const auto both = ct::over(std::span(y.data(), n), std::span(x.data(), n)).with(a);
    compare(
        name, y, n, [&] { axpy_by_hand(y.data(), x.data(), a, n); },
        [&] { ct::mmap(both, [](T& to, T from, T factor) { to += factor * from; }); });
}

void compare_triad(long n) {
    const bench::Filled<double> a(n);
    const bench::Filled<double> b(n);
    const bench::Filled<double> c(n);
    const double scalar = 0.25;
    const auto both = ct::over(std::span(b.data(), n), std::span(c.data(), n)).with(scalar);
    const auto triad = [](double x, double y, double factor) { return x + factor * y; };
    compare(
        "triad", a, n, [&] { triad_by_hand(a.data(), b.data(), c.data(), scalar, n); },
        [&] { ct::map_into(std::span(a.data(), n), both, triad); });
}

} // namespace

void bench::compare_all() {
    for (const long n : {1'000'000L, 1L << 25}) {
        compare_axpy<float>("SAXPY", n);
        compare_axpy<double>("DAXPY", n);
        compare_triad(n);
    }
}
