// Prints the nanoseconds that the launch of an empty region takes, as the least of many batches.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static volatile int sink;

int main(void) {
    const char* given = getenv("BATCHES");
    const long batches = given != NULL ? strtol(given, NULL, 10) : 20;
    double least = 1;
    for (long batch = 0; batch < batches; ++batch) {
        const double start = omp_get_wtime();
        for (int call = 0; call < (batches > 1 ? 2000 : 1); ++call) {
#pragma omp parallel for
            for (int i = 0; i < 2; ++i) {
                sink = i;
            }
        }
        const double taken = omp_get_wtime() - start;
        least = taken < least ? taken : least;
    }
    printf("time %f\n", least * 1e9 / 2000);
}
