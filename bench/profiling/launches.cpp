// Prints the time of one launch, in nanoseconds, with the hook compiled out and with it in, for
// each round. It is compiled once each way. Both use the one `share_out`, so only the hook differs.
#include <crosstune/portable.hpp>

#include <chrono>
#include <cstdio>

double time_bare();
double time_hooked();

namespace {

constexpr int launches = 200;

/// One element on one thread, so that the launch itself costs as little as it can.
double time_launches() {
    static volatile crosstune::index sink;
    const crosstune::host_queue<> queue({.threads = 1});
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) {
        queue.for_each(crosstune::range(1), [](crosstune::index at) { sink = sink + at; });
    }
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    return took.count() / launches;
}

} // namespace

#ifdef CROSSTUNE_NO_PROFILE

double time_bare() { return time_launches(); }

#else

double time_hooked() { return time_launches(); }

int main() {
    for (int round = 0; round < 601; ++round) {
        const double before = round % 2 == 0 ? time_bare() : 0;
        const double hooked = time_hooked();
        std::printf("%.3f %.3f\n", round % 2 == 0 ? before : time_bare(), hooked);
    }
}

#endif
