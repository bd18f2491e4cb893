__global__ void stencil5(double* out, const double* in, double centre, double side, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    const long i = at / n;
    const long j = at % n;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1) {
        out[at] = centre * in[at] + side * (in[at - n] + in[at + n] + in[at - 1] + in[at + 1]);
    }
}
