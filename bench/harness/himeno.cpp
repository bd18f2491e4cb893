#include "kernels/suite/himeno/himeno.cpp"

#include "bench/harness/contest.hpp"

namespace {

[[gnu::noinline]] double plain_himeno(float* __restrict p, float* __restrict next,
                                      const float* __restrict a, const float* __restrict b,
                                      const float* __restrict c, const float* __restrict source,
                                      const float* __restrict mask, float omega, long ni, long nj,
                                      long nk) {
    const long di = nj * nk;
    const long dj = nk;
    const long field = ni * di;
    double residual = 0;
#pragma omp parallel for schedule(static) reduction(+ : residual)                                  \
    firstprivate(p, next, a, b, c, source, mask, omega, di, dj, field)
    for (long i = 1; i < ni - 1; ++i) {
        for (long j = 1; j < nj - 1; ++j) {
            const long row = i * di + j * dj;
            float row_residual = 0;
#pragma omp simd reduction(+ : row_residual)
            for (long at = row + 1; at < row + dj - 1; ++at) {
                const float ij =
                    p[at + di + dj] - p[at + di - dj] - p[at - di + dj] + p[at - di - dj];
                const float jk = p[at + dj + 1] - p[at - dj + 1] - p[at + dj - 1] + p[at - dj - 1];
                const float ik = p[at + di + 1] - p[at - di + 1] - p[at + di - 1] + p[at - di - 1];
                const float s = a[at] * p[at + di] + a[field + at] * p[at + dj] +
                                a[2 * field + at] * p[at + 1] + b[at] * ij + b[field + at] * jk +
                                b[2 * field + at] * ik + c[at] * p[at - di] +
                                c[field + at] * p[at - dj] + c[2 * field + at] * p[at - 1] +
                                source[at];
                const float change = (s * a[3 * field + at] - p[at]) * mask[at];
                next[at] = p[at] + omega * change;
                row_residual += change * change;
            }
            residual += row_residual;
        }
    }
#pragma omp parallel for schedule(static) firstprivate(p, next, di, dj)
    for (long i = 1; i < ni - 1; ++i) {
        for (long j = 1; j < nj - 1; ++j) {
            const long row = i * di + j * dj;
#pragma omp simd
            for (long at = row + 1; at < row + dj - 1; ++at) {
                p[at] = next[at];
            }
        }
    }
    return residual;
}

} // namespace

void bench::compare(const Options& options) {
    constexpr float omega = 0.8F;
    const long ni = options.integer("ni");
    const long nj = options.integer("nj");
    const long nk = options.integer("nk");
    const std::string layout = options.text("layout");
    const std::string coefficients = options.text("coefficients");
    const Array<float, 3> p({ni, nj, nk}, layout);
    const Array<double, 1> residual({1});
    const Array<float, 3> next({ni, nj, nk}, layout);
    const Array<float, 4> a({4, ni, nj, nk}, coefficients);
    const Array<float, 4> b({3, ni, nj, nk}, coefficients);
    const Array<float, 4> c({3, ni, nj, nk}, coefficients);
    const Array<float, 3> source({ni, nj, nk}, layout);
    const Array<float, 3> mask({ni, nj, nk}, layout);

    const auto plain = [&] {
        *residual.data() = plain_himeno(p.data(), next.data(), a.data(), b.data(), c.data(),
                                        source.data(), mask.data(), omega, ni, nj, nk);
    };
    const auto tuned_with = [&](auto a_view, auto b_view, auto c_view) {
        options.with_queue([&](auto queue) {
            himeno(queue, p.output(), residual.output(), next.output(), a_view, b_view, c_view,
                   source.input(), mask.input(), omega, ni, nj, nk);
        });
    };
    const auto tuned = [&] {
        if (a.is_contiguous_in(0)) {
            tuned_with(a.input<0, 4>(), b.input<0, 3>(), c.input<0, 3>());
        } else {
            tuned_with(a.input(), b.input(), c.input());
        }
    };
    Contest contest;
    contest.contenders = {{"plain", Side::plain, plain}, {"tuned", Side::tuned, tuned}};
    contest.restore = [&](Side side) { p.fill(side, 1); };
    contest.fill = [&](Side side) {
        p.fill(side, 1);
        residual.fill(side, 2);
        next.fill(side, 3);
        a.fill(side, 4);
        b.fill(side, 5);
        c.fill(side, 6);
        source.fill(side, 7);
        mask.fill(side, 8);
    };
    contest.read = [&](Side side, std::vector<double>& values) {
        p.read(side, values);
        residual.read(side, values);
    };
    contest.tolerance = 1e-5;
    hold(contest, options);
}
