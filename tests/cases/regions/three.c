// Three regions: one wants one thread, one wants all, and one wants a dynamic schedule.
// With a second argument it prints how each was last launched.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static long tally;
static double cells[4096];
static int teams[3];
static omp_sched_t kind;

void contended(int n) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
        if (i == 0) teams[0] = omp_get_num_threads();
#pragma omp atomic
        tally += i % 3;
    }
}

static double work(int steps, double x) {
    for (int k = 0; k < steps; ++k) x = sqrt(x + 2.0);
    return x;
}

void even(int n) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) {
        if (i == 0) teams[1] = omp_get_num_threads();
        cells[i] = work(400, i);
    }
}

void uneven(int n) {
#pragma omp parallel for schedule(runtime)
    for (int i = 0; i < n; ++i) {
        int chunk;
        if (i == 0) teams[2] = omp_get_num_threads(), omp_get_schedule(&kind, &chunk);
        // No fixed share of these is even, and a guided schedule gives them all to one thread.
        cells[i] = work(i < n / 4 && i % 2 == 0 ? 32000 : 1, i);
    }
}

int main(int count, char** words) {
    const int n = atoi(words[1]);
    const double start = omp_get_wtime();
    for (int step = 0; step < 250; ++step) {
        contended(n);
        even(128);
        uneven(32);
    }
    printf("tally %ld, cell %.9f, in %.4f s\n", tally, cells[100], omp_get_wtime() - start);
    if (count > 2) printf("teams %d %d %d, schedule %d\n", teams[0], teams[1], teams[2], kind & 7);
}
