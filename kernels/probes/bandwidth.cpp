// Memory bandwidth, which depends on how much of the traffic is written: none, a third, or half.
#include <crosstune/portable.hpp>

void read_streams(auto& queue, auto sum, auto a, auto b, crosstune::index n) {
    queue.sum(sum(0), crosstune::range(n), [=](crosstune::index i) { return a(i) + b(i); });
}

void add_streams(auto& queue, auto sum, auto a, auto b, crosstune::index n) {
    queue.assign(sum, crosstune::range(n), [=](crosstune::index i) { return a(i) + b(i); });
}

void copy_stream(auto& queue, auto copy, auto a, crosstune::index n) {
    queue.assign(copy, crosstune::range(n), [=](crosstune::index i) { return a(i); });
}

extern "C" void read_streams_reference(double* sum, const double* a, const double* b, long n) {
    double total = 0;
    for (long i = 0; i < n; ++i) {
        total += a[i] + b[i];
    }
    *sum = total;
}

extern "C" void add_streams_reference(double* sum, const double* a, const double* b, long n) {
    for (long i = 0; i < n; ++i) {
        sum[i] = a[i] + b[i];
    }
}

extern "C" void copy_stream_reference(double* copy, const double* a, long n) {
    for (long i = 0; i < n; ++i) {
        copy[i] = a[i];
    }
}
