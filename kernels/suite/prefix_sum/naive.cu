// One block goes through the array, and scans 128 elements at a time.
__global__ void prefix_sum(long* sums, const int* counts, long n) {
    __shared__ long part[128];
    long before = 0;
    for (long first = 0; first < n; first += 128) {
        const long at = first + threadIdx.x;
        long sum = at < n ? counts[at] : 0;
        for (unsigned distance = 1; distance < 128; distance *= 2) {
            part[threadIdx.x] = sum;
            __syncthreads();
            sum += threadIdx.x >= distance ? part[threadIdx.x - distance] : 0;
            __syncthreads();
        }
        part[threadIdx.x] = sum;
        __syncthreads();
        if (at < n) {
            sums[at] = before + sum;
        }
        before += part[127];
        __syncthreads();
    }
}
