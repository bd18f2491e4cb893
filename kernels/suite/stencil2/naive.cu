__global__ void stencil2(double* out, const double* in, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1) {
        out[i] = 0.5 * (in[i - 1] + in[i + 1]);
    }
}
