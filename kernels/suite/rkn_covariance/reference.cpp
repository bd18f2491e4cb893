#include "../stepper.hpp"
#include "../stepper_start.hpp"

extern "C" void rkn_covariance_reference(double* turn, double* back, const double* start, double bx,
                                         double by, double bz, double length, long steps, long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        rkn::out_and_back<true>(turn, back, start, {{bx, by, bz}, length, steps}, n, i);
    }
}

extern "C" void rkn_covariance_init(double* /*turn*/, double* /*back*/, double* start,
                                    double /*bx*/, double /*by*/, double /*bz*/, double /*length*/,
                                    long /*steps*/, long n) {
    start_tracks(start, n);
    // Unequal variances, and correlations that fall with the distance between two parameters.
    for (int row = 0, at = rkn::parameters; row < rkn::parameters; ++row) {
        for (int column = 0; column <= row; ++column, ++at) {
            for (long i = 0; i < n; ++i) {
                const double scale = 1e-3 * static_cast<double>(1 + i % 5);
                start[at * n + i] = scale * (row + 1) * (column + 1) / (1 << (row - column));
            }
        }
    }
}
