// The rate of multiply-adds: independent chains of x = x * factor + 1, held in registers.
#ifndef REAL
#define REAL double
#define VECTOR_BYTES 32
#define CHAINS 12
#endif

namespace {

using vector __attribute__((vector_size(VECTOR_BYTES))) = REAL;
constexpr long lanes = VECTOR_BYTES / sizeof(REAL);
constexpr long per_block = lanes * CHAINS;

} // namespace

/// `n` is a multiple of every block size.
extern "C" void chains(REAL* out, const REAL* in, REAL factor, long n, long steps) {
#pragma omp parallel for schedule(static)
    for (long block = 0; block < n; block += per_block) {
        vector x[CHAINS];
#pragma GCC unroll 32
        for (long chain = 0; chain < CHAINS; ++chain) {
            __builtin_memcpy(&x[chain], in + block + chain * lanes, sizeof(vector));
        }
        for (long step = 0; step < steps; ++step) {
#pragma GCC unroll 32
            for (vector& value : x) {
                value = value * factor + 1;
            }
        }
#pragma GCC unroll 32
        for (long chain = 0; chain < CHAINS; ++chain) {
            __builtin_memcpy(out + block + chain * lanes, &x[chain], sizeof(vector));
        }
    }
}

extern "C" void chains_reference(REAL* out, const REAL* in, REAL factor, long n, long steps) {
    for (long i = 0; i < n; ++i) {
        out[i] = in[i];
    }
    for (long step = 0; step < steps; ++step) {
        for (long i = 0; i < n; ++i) {
            out[i] = out[i] * factor + 1;
        }
    }
}
