extern "C" void triad_reference(double* a, const double* b, const double* c, double scalar,
                                long n) {
    for (long i = 0; i < n; ++i) {
        a[i] = b[i] + scalar * c[i];
    }
}
