__global__ void stencil7(double* out, const double* in, double centre, double side, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / (n * n);
    const long j = at / n % n;
    const long k = at % n;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1 && k > 0 && k < n - 1) {
        out[at] = centre * in[at] + side * (in[at - n * n] + in[at + n * n] + in[at - n] +
                                            in[at + n] + in[at - 1] + in[at + 1]);
    }
}
