#include "kernels/suite/triad/triad.cpp"

#include "bench/harness/contest.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace {

[[gnu::noinline]] void plain_triad(double* __restrict a, const double* __restrict b,
                                   const double* __restrict c, double scalar, long n) {
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < n; ++i) {
        a[i] = b[i] + scalar * c[i];
    }
}

#ifdef __x86_64__
#if defined(__AVX512F__)
constexpr long lanes = 8;
#define VECTOR(operation) _mm512_##operation##_pd
#elif defined(__AVX__)
constexpr long lanes = 4;
#define VECTOR(operation) _mm256_##operation##_pd
#else
constexpr long lanes = 2;
#define VECTOR(operation) _mm_##operation##_pd
#endif

/// The arrays start on cache lines.
[[gnu::noinline]] void streaming_triad(double* __restrict a, const double* __restrict b,
                                       const double* __restrict c, double scalar, long n) {
    const long whole = n / lanes * lanes;
#pragma omp parallel firstprivate(a, b, c)
    {
        const auto factor = VECTOR(set1)(scalar);
#pragma omp for schedule(static) nowait
        for (long i = 0; i < whole; i += lanes) {
            VECTOR(stream)(a + i, VECTOR(load)(b + i) + factor * VECTOR(load)(c + i));
        }
        _mm_sfence();
    }
    for (long i = whole; i < n; ++i) {
        a[i] = b[i] + scalar * c[i];
    }
}
#endif

} // namespace

void bench::compare(const Options& options) {
    constexpr double scalar = 0.4;
    const long n = options.integer("n");
    const Array<double, 1> a({n});
    const Array<double, 1> b({n});
    const Array<double, 1> c({n});

    const auto plain = [&] { plain_triad(a.data(), b.data(), c.data(), scalar, n); };
    const auto tuned = [&] {
        options.with_queue(
            [&](auto queue) { triad(queue, a.output(), b.input(), c.input(), scalar, n); });
    };
    Contest contest;
    contest.contenders = {{"plain", Side::plain, plain}, {"tuned", Side::tuned, tuned}};
#ifdef __x86_64__
    const auto streaming = [&] { streaming_triad(a.data(), b.data(), c.data(), scalar, n); };
    contest.contenders.push_back({"streaming stores", Side::plain, streaming});
#endif
    contest.fill = [&](Side side) {
        a.fill(side, 1);
        b.fill(side, 2);
        c.fill(side, 3);
    };
    contest.read = [&](Side side, std::vector<double>& values) { a.read(side, values); };
    hold(contest, options);
}
