__global__ void compute_bound(double* out, const double* in, double factor, double offset, long n) {
    const long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < n) {
        double x = in[i];
        for (int step = 0; step < 128; ++step) {
            x = x * factor + offset;
        }
        out[i] = x;
    }
}
