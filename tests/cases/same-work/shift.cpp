// Its variants differ only in a number that they store once, so none is faster than another.
volatile int mark;

extern "C" void shift(double* out, const double* in, int n) {
    mark = MARK;
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
        out[i] = in[i] + 0.5;
    }
}

extern "C" void shift_reference(double* out, const double* in, int n) {
    for (int i = 0; i < n; ++i) {
        out[i] = in[i] + 0.5;
    }
}
