__global__ void transpose(double* out, const double* in, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < n * n) {
        out[at] = in[at % n * n + at / n];
    }
}
