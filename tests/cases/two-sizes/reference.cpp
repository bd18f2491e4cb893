#include <cmath>

extern "C" void two_sizes_reference(double* out, double* total, const double* small,
                                    const double* large, long n) {
    total[0] = total[1] = 0;
    for (long i = 0; i < n; ++i) {
        const double x = out[i] = n % 2 == 0 ? small[n + i] : large[n + 2 + i];
        total[0] += x;
        total[1] +=
            2 * (std::exp(x) + std::log(1 + x) + std::sin(x) + 2 * std::cos(x) + std::pow(x, 1.5));
    }
}
