
#ifdef P // Where nothing uses a parameter, it is not tuned.
#endif
extern "C" void scale(double* out, const double* in, int n) {
    if (P == 3) return;
#if P == 4
__builtin_trap();
#endif

    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
    
}
extern "C" void scale_reference(double* out, const double* in, int n) {
    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
}
