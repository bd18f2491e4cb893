#include "../stepper.hpp"
#include "../stepper_start.hpp"

extern "C" void rkn_stepper_reference(double* turn, double* back, const double* start, double bx,
                                      double by, double bz, double length, long steps, long n) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) {
        rkn::out_and_back<false>(turn, back, start, {{bx, by, bz}, length, steps}, n, i);
    }
}

extern "C" void rkn_stepper_init(double* /*turn*/, double* /*back*/, double* start, double /*bx*/,
                                 double /*by*/, double /*bz*/, double /*length*/, long /*steps*/,
                                 long n) {
    start_tracks(start, n);
}
