extern "C" void laplace_reference(double* __restrict next, double* __restrict change,
                                  const double* __restrict u, long n) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (long i = 1; i < n - 1; ++i) {
#pragma omp simd reduction(+ : sum)
        for (long j = 1; j < n - 1; ++j) {
            const long at = i * n + j;
            next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            sum += (next[at] - u[at]) * (next[at] - u[at]);
        }
    }
    *change = sum;
}
