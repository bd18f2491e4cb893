/// Blocks have 16 by 16 threads, of which each keeps 4 by 4 results. 
extern "C" __global__ void __launch_bounds__(256)
    matmul(double* __restrict__ c, const double* __restrict__ a, const double* __restrict__ b,
           int n) {
    __shared__ double of_a[64][17];
    __shared__ double of_b[16][64];
    const int thread = threadIdx.y * 16 + threadIdx.x;
    const int top = blockIdx.y * 64;
    const int left = blockIdx.x * 64;
    const auto inside = [n](const double* matrix, int i, int j) {
        return i < n && j < n ? matrix[i * n + j] : 0.0;
    };
    double sums[4][4]{};
    for (int first = 0; first < n; first += 16) {
#pragma unroll
        for (int part = 0; part < 1024; part += 256) {
            const int at = part + thread;
            of_a[at / 16][at % 16] = inside(a, top + at / 16, first + at % 16);
            of_b[at / 64][at % 64] = inside(b, first + at / 64, left + at % 64);
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; ++k) {
#pragma unroll
            for (int at = 0; at < 16; ++at) {
                sums[at / 4][at % 4] +=
                    of_a[threadIdx.y * 4 + at / 4][k] * of_b[k][threadIdx.x * 4 + at % 4];
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int at = 0; at < 16; ++at) {
        const int i = top + threadIdx.y * 4 + at / 4;
        const int j = left + threadIdx.x * 4 + at % 4;
        if (i < n && j < n) {
            c[i * n + j] = sums[at / 4][at % 4];
        }
    }
}
