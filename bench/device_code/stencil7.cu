#include "by_hand.cuh"

extern "C" __global__ void stencil7(double* __restrict__ out, const double* __restrict__ in,
                                    double centre, double side, int n) {
    for_interior(n, n, n, [=](int at) {
        out[at] = centre * in[at] + side * (in[at - n * n] + in[at + n * n] + in[at - n] +
                                            in[at + n] + in[at - 1] + in[at + 1]);
    });
}
