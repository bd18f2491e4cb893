#include "../stepper.hpp"

__global__ void rkn_stepper(double* turn, double* back, const double* start, double bx, double by,
                            double bz, double length, long steps, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        rkn::out_and_back<false>(turn, back, start, {{bx, by, bz}, length, steps}, n, i);
    }
}
