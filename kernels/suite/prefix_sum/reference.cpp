extern "C" void prefix_sum_reference(long* __restrict sums, const int* __restrict counts, long n) {
    long sum = 0;
    for (long i = 0; i < n; ++i) {
        sums[i] = sum += counts[i];
    }
}
