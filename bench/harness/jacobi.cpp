#include "kernels/suite/jacobi/jacobi.cpp"

#include "bench/harness/contest.hpp"

namespace {

[[gnu::noinline]] void plain_jacobi(double* __restrict u, double* __restrict next, long n,
                                    long steps) {
    for (long step = 0; step < steps; ++step) {
#pragma omp parallel for schedule(static) firstprivate(u, next, n)
        for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
            for (long at = i * n + 1; at < i * n + n - 1; ++at) {
                next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            }
        }
#pragma omp parallel for schedule(static) firstprivate(u, next, n)
        for (long i = 1; i < n - 1; ++i) {
#pragma omp simd
            for (long at = i * n + 1; at < i * n + n - 1; ++at) {
                u[at] = next[at];
            }
        }
    }
}

} // namespace

void bench::compare(const Options& options) {
    const long n = options.integer("n");
    const long steps = options.integer("steps");
    const Array<double, 2> u({n, n}, options.text("layout"));
    const Array<double, 2> next({n, n}, options.text("layout"));

    const auto plain = [&] { plain_jacobi(u.data(), next.data(), n, steps); };
    const auto tuned = [&] {
        options.with_queue([&](auto queue) { jacobi(queue, u.output(), next.output(), n, steps); });
    };
    Contest contest;
    contest.contenders = {{"plain", Side::plain, plain}, {"tuned", Side::tuned, tuned}};
    contest.restore = [&](Side side) { u.fill(side, 1); };
    contest.fill = [&](Side side) {
        u.fill(side, 1);
        next.fill(side, 2);
    };
    contest.read = [&](Side side, std::vector<double>& values) { u.read(side, values); };
    hold(contest, options);
}
