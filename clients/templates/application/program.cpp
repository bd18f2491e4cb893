// An ordinary program. The sweep finds its parallel regions, and tunes how each is launched.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int count, char** words) {
    const int n = count > 1 ? static_cast<int>(std::strtol(words[1], nullptr, 10)) : 200;
    std::vector<double> field(n, 1.0);
    std::vector<double> force(n);
    for (int step = 0; step < 2000; ++step) {
#pragma omp parallel for schedule(runtime)
        for (int i = 0; i < n; ++i) {
            force[i] = 0;
            for (int j = 0; j < i; ++j) {
                force[i] += std::sqrt(field[j]) / (i - j);
            }
        }
#pragma omp parallel for
        for (int i = 0; i < n; ++i) {
            field[i] += 1e-4 * force[i];
        }
    }
    std::printf("field = %.9f\n", field[n - 1]);
}
