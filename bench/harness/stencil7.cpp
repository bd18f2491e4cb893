#include "kernels/suite/stencil7/stencil7.cpp"

#include "bench/harness/contest.hpp"

namespace {

[[gnu::noinline]] void plain_stencil7(double* __restrict out, const double* __restrict in,
                                      double centre, double side, long n) {
#pragma omp parallel for schedule(static) firstprivate(out, in, centre, side, n)
    for (long i = 1; i < n - 1; ++i) {
        for (long j = 1; j < n - 1; ++j) {
            const long row = (i * n + j) * n;
#pragma omp simd
            for (long at = row + 1; at < row + n - 1; ++at) {
                out[at] = centre * in[at] + side * (in[at - n * n] + in[at + n * n] + in[at - n] +
                                                    in[at + n] + in[at - 1] + in[at + 1]);
            }
        }
    }
}

} // namespace

void bench::compare(const Options& options) {
    constexpr double centre = 0.4;
    constexpr double neighbour = 0.1;
    const long n = options.integer("n");
    const Array<double, 3> out({n, n, n}, options.text("layout"));
    const Array<double, 3> in({n, n, n}, options.text("layout"));

    const auto plain = [&] { plain_stencil7(out.data(), in.data(), centre, neighbour, n); };
    const auto tuned = [&] {
        options.with_queue(
            [&](auto queue) { stencil7(queue, out.output(), in.input(), centre, neighbour, n); });
    };
    Contest contest;
    contest.contenders = {{"plain", Side::plain, plain}, {"tuned", Side::tuned, tuned}};
    contest.fill = [&](Side side) {
        out.fill(side, 1);
        in.fill(side, 2);
    };
    contest.read = [&](Side side, std::vector<double>& values) { out.read(side, values); };
    hold(contest, options);
}
