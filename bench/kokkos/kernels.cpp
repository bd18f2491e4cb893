// Eight kernels of the suite with the policies that Kokkos's programming guide gives for their
// kinds. Each takes the arguments of the suite's plain OpenMP version.
// The linter runs where there is no Kokkos.
#if __has_include(<Kokkos_Core.hpp>)
#include <Kokkos_Core.hpp>
#include <Kokkos_ScatterView.hpp>

namespace {

template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutRight, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
template <unsigned Rank>
using Nest =
    Kokkos::MDRangePolicy<Kokkos::Rank<Rank, Kokkos::Iterate::Right, Kokkos::Iterate::Right>>;

} // namespace

extern "C" void start() { Kokkos::initialize(); }

extern "C" void triad(double* a_data, const double* b_data, const double* c_data, double scalar,
                      long n) {
    const View<double*> a(a_data, n);
    const View<const double*> b(b_data, n);
    const View<const double*> c(c_data, n);
    Kokkos::parallel_for(n, KOKKOS_LAMBDA(long i) { a(i) = b(i) + scalar * c(i); });
}

extern "C" void dot(double* total, const double* a_data, const double* b_data, long n) {
    const View<const double*> a(a_data, n);
    const View<const double*> b(b_data, n);
    Kokkos::parallel_reduce(n, KOKKOS_LAMBDA(long i, double& sum) { sum += a(i) * b(i); }, *total);
}

extern "C" void stencil7(double* out_data, const double* in_data, double centre, double side,
                         long n) {
    const View<double***> out(out_data, n, n, n);
    const View<const double***> in(in_data, n, n, n);
    Kokkos::parallel_for(
        Nest<3>({1, 1, 1}, {n - 1, n - 1, n - 1}), KOKKOS_LAMBDA(long i, long j, long k) {
            out(i, j, k) =
                centre * in(i, j, k) + side * (in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) +
                                               in(i, j + 1, k) + in(i, j, k - 1) + in(i, j, k + 1));
        });
}

extern "C" void himeno(float* p_data, double* residual, float* next_data, const float* a_data,
                       const float* b_data, const float* c_data, const float* source_data,
                       const float* mask_data, float omega, long ni, long nj, long nk) {
    const View<float***> p(p_data, ni, nj, nk);
    const View<float***> next(next_data, ni, nj, nk);
    const View<const float****> a(a_data, 4, ni, nj, nk);
    const View<const float****> b(b_data, 3, ni, nj, nk);
    const View<const float****> c(c_data, 3, ni, nj, nk);
    const View<const float***> source(source_data, ni, nj, nk);
    const View<const float***> mask(mask_data, ni, nj, nk);
    const Nest<3> interior({1, 1, 1}, {ni - 1, nj - 1, nk - 1});
    const auto point = KOKKOS_LAMBDA(long i, long j, long k, double& total) {
        const float ij =
            p(i + 1, j + 1, k) - p(i + 1, j - 1, k) - p(i - 1, j + 1, k) + p(i - 1, j - 1, k);
        const float jk =
            p(i, j + 1, k + 1) - p(i, j - 1, k + 1) - p(i, j + 1, k - 1) + p(i, j - 1, k - 1);
        const float ik =
            p(i + 1, j, k + 1) - p(i - 1, j, k + 1) - p(i + 1, j, k - 1) + p(i - 1, j, k - 1);
        const float s = a(0, i, j, k) * p(i + 1, j, k) + a(1, i, j, k) * p(i, j + 1, k) +
                        a(2, i, j, k) * p(i, j, k + 1) + b(0, i, j, k) * ij + b(1, i, j, k) * jk +
                        b(2, i, j, k) * ik + c(0, i, j, k) * p(i - 1, j, k) +
                        c(1, i, j, k) * p(i, j - 1, k) + c(2, i, j, k) * p(i, j, k - 1) +
                        source(i, j, k);
        const float change = (s * a(3, i, j, k) - p(i, j, k)) * mask(i, j, k);
        next(i, j, k) = p(i, j, k) + omega * change;
        total += change * change;
    };
    Kokkos::parallel_reduce(interior, point, *residual);
    Kokkos::parallel_for(
        interior, KOKKOS_LAMBDA(long i, long j, long k) { p(i, j, k) = next(i, j, k); });
}

extern "C" void spmv(double* y_data, const double* values_data, const int* columns_data,
                     const long* starts_data, const double* x_data, long n, long per_row) {
    const View<double*> y(y_data, n);
    const View<const double*> values(values_data, n * per_row);
    const View<const int*> columns(columns_data, n * per_row);
    const View<const long*> starts(starts_data, n + 1);
    const View<const double*> x(x_data, n);
    Kokkos::parallel_for(
        n, KOKKOS_LAMBDA(long i) {
            double sum = 0;
            for (long at = starts(i); at < starts(i + 1); ++at) {
                sum += values(at) * x(columns(at));
            }
            y(i) = sum;
        });
}

/// The tiles are stated, because the default ones suit loops that walk every array along its rows.
extern "C" void transpose(double* out_data, const double* in_data, long n) {
    const View<double**> out(out_data, n, n);
    const View<const double**> in(in_data, n, n);
    Kokkos::parallel_for(
        Nest<2>({0, 0}, {n, n}, {32, 32}), KOKKOS_LAMBDA(long j, long i) { out(j, i) = in(i, j); });
}

extern "C" void histogram(long* counts_data, const float* values_data, long n) {
    constexpr int bins = 256;
    const Kokkos::View<long*> counts(counts_data, bins);
    const View<const float*> values(values_data, n);
    Kokkos::deep_copy(counts, 0);
    const Kokkos::Experimental::ScatterView<long*> scattered(counts);
    Kokkos::parallel_for(
        n, KOKKOS_LAMBDA(long i) {
            scattered.access()(Kokkos::min(static_cast<int>(values(i) * bins), bins - 1)) += 1;
        });
    scattered.contribute_into(counts);
}

extern "C" void prefix_sum(long* sums_data, const int* counts_data, long n) {
    const View<long*> sums(sums_data, n);
    const View<const int*> counts(counts_data, n);
    Kokkos::parallel_scan(
        n, KOKKOS_LAMBDA(long i, long& sum, bool is_final) {
            sum += counts(i);
            if (is_final) {
                sums(i) = sum;
            }
        });
}
#endif
