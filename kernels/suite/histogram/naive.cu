__global__ void clear(long* counts) { counts[blockIdx.x * blockDim.x + threadIdx.x] = 0; }

__global__ void count(long* counts, const float* values, long n) {
    const long at = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (at < n) {
        const int bin = static_cast<int>(values[at] * 256);
        atomicAdd(reinterpret_cast<unsigned long long*>(&counts[bin < 255 ? bin : 255]), 1ULL);
    }
}
