extern "C" void wavefront_reference(double* __restrict u, long n) {
    for (long front = 2; front <= 2 * (n - 2); ++front) {
        const long first = front < n ? 1 : front - (n - 2);
        const long last = front < n ? front - 1 : n - 2;
#pragma omp parallel for
        for (long i = first; i <= last; ++i) {
            const long at = i * n + front - i;
            u[at] = 0.2 * (u[at] + u[at + n] + u[at + 1] + u[at - n] + u[at - 1]);
        }
    }
}
