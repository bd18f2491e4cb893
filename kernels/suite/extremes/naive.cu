// One block strides over the array, and its first thread compares what all have found.
__global__ void extremes(double* bounds, long* place, const double* values, long n) {
    __shared__ long lowest[128];
    __shared__ long highest[128];
    long low = 0;
    long high = 0;
    for (long at = threadIdx.x; at < n; at += 128) {
        low = values[at] < values[low] ? at : low;
        high = values[at] > values[high] ? at : high;
    }
    lowest[threadIdx.x] = low;
    highest[threadIdx.x] = high;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int other = 1; other < 128; ++other) {
            const long at = highest[other];
            low = values[lowest[other]] < values[low] ? lowest[other] : low;
            high = values[at] > values[high] || (values[at] == values[high] && at < high) ? at : high;
        }
        bounds[0] = values[low];
        bounds[1] = values[high];
        *place = high;
    }
}
