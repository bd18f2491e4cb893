// A program that times a tiled matrix transpose and checks it, to replace with your own.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#ifndef TILE
#define TILE 8
#endif

int main(int count, char** arguments) {
    const long n = count > 1 ? std::stol(arguments[1]) : 1000;
    std::vector<double> in(n * n);
    std::vector<double> out(n * n);
    std::iota(in.begin(), in.end(), 0.0);

    const auto start = std::chrono::steady_clock::now();
#pragma omp parallel for
    for (long top = 0; top < n; top += TILE) {
        for (long j = 0; j < n; ++j) {
            for (long i = top; i < std::min(top + TILE, n); ++i) {
                out[j * n + i] = in[i * n + j];
            }
        }
    }
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;

    long wrong = 0;
    for (long at = 0; at < n * n; ++at) {
        wrong += out[at] != in[at % n * n + at / n] ? 1 : 0;
    }
    std::printf("took %g s\nwrong elements: %ld\n", took.count(), wrong);
}
