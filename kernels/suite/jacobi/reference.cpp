extern "C" void jacobi_reference(double* u, double* next, long n, long steps) {
    for (long step = 0; step < steps; ++step) {
        for (long i = 1; i < n - 1; ++i) {
            for (long at = i * n + 1; at < i * n + n - 1; ++at) {
                next[at] = 0.25 * (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]);
            }
        }
        for (long i = 1; i < n - 1; ++i) {
            for (long at = i * n + 1; at < i * n + n - 1; ++at) {
                u[at] = next[at];
            }
        }
    }
}
