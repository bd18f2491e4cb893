extern "C" void extremes_reference(double* __restrict bounds, long* __restrict place,
                                   const double* __restrict values, long n) {
    double lowest = values[0];
    double highest = values[0];
#pragma omp parallel for simd reduction(min : lowest) reduction(max : highest)
    for (long i = 0; i < n; ++i) {
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
    }
    long first = n;
#pragma omp parallel for simd reduction(min : first)
    for (long i = 0; i < n; ++i) {
        first = values[i] == highest && i < first ? i : first;
    }
    bounds[0] = lowest;
    bounds[1] = highest;
    *place = first;
}
