extern "C" void histogram_reference(long* __restrict counts, const float* __restrict values,
                                    long n) {
    long found[256]{};
#pragma omp parallel for reduction(+ : found[ : 256])
    for (long i = 0; i < n; ++i) {
        const int bin = static_cast<int>(values[i] * 256);
        ++found[bin < 255 ? bin : 255];
    }
    for (int bin = 0; bin < 256; ++bin) {
        counts[bin] = found[bin];
    }
}
