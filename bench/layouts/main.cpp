#include "bench/layouts/rounds.hpp"

int main() try { bench::compare_all(); } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
