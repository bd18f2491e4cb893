// Memory bandwidth, from two streams read and one written.
#include <crosstune/portable.hpp>

void add_streams(auto& queue, auto sum, auto a, auto b, crosstune::index n) {
    queue.assign(sum, crosstune::range(n), [=](crosstune::index i) { return a(i) + b(i); });
}

extern "C" void add_streams_reference(double* sum, const double* a, const double* b, long n) {
    for (long i = 0; i < n; ++i) {
        sum[i] = a[i] + b[i];
    }
}
