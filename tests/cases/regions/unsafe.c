// Regions that would all be faster with one thread, and of which only `safe` may have it.
#include <omp.h>
#include <stdio.h>

#define CONTEND(total, n)                                                                          \
    for (int i = 0; i < (n); ++i) {                                                                \
        _Pragma("omp atomic") total += 1;                                                          \
    }

static long totals[6];
static long own;
#pragma omp threadprivate(own)

void counts_threads(void) {
#pragma omp parallel
    CONTEND(totals[0], 3000)
}

void states_threads(void) {
#pragma omp parallel for num_threads(2)
    CONTEND(totals[1], 6000)
}

void divides_by_number(int parts) {
#pragma omp parallel
    if (omp_get_thread_num() < parts) CONTEND(totals[2], 6000 / parts)
}

void keeps_private(void) {
#pragma omp parallel
    {
        ++own;
#pragma omp for
        CONTEND(totals[3], 6000)
    }
}

void has_slots(void) {
    int slots[omp_get_max_threads()];
#pragma omp parallel
    {
        slots[omp_get_thread_num()] = 1;
#pragma omp for
        CONTEND(totals[5], 6000)
    }
    totals[5] += slots[0];
}

void safe(void) {
#pragma omp parallel for
    CONTEND(totals[4], 40000)
}

int main(void) {
    for (int step = 0; step < 200; ++step) {
        counts_threads();
        states_threads();
        divides_by_number(2);
        has_slots();
        keeps_private();
        safe();
    }
    printf("totals %ld %ld %ld %ld %ld\n", totals[0], totals[1], totals[3], totals[4], own);
}
