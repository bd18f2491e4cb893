#include "bench/harness/contest.hpp"

int main(int count, char** arguments) {
    try {
        bench::compare(bench::Options(count, arguments));
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s: %s\n", arguments[0], error.what());
        return 1;
    }
}
