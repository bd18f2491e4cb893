/* One loop over particles, moved from AoS to SoA by two of the directive's clauses. */
struct particle {
    float x, y, vx, vy;
};

void particles_expanded(int steps, long n, struct particle* p) {
#pragma acc transform expand(p[0 : n] ::[2, 1])
    for (int step = 0; step < steps; ++step) {
#pragma omp parallel for simd
        for (long i = 0; i < n; ++i) {
            p[i].x += 0.25f * p[i].vx;
            p[i].y += 0.25f * p[i].vy;
        }
    }
}

void particles_flat(int steps, long n, float* p) {
#pragma acc transform redim - transpose(p[0 : 4 * n] ::[n, 4] ::[2, 1])
    for (int step = 0; step < steps; ++step) {
#pragma omp parallel for simd
        for (long i = 0; i < n; ++i) {
            p[4 * i] += 0.25f * p[4 * i + 2];
            p[4 * i + 1] += 0.25f * p[4 * i + 3];
        }
    }
}
