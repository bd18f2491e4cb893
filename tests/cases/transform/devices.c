/* Data clauses. Each block gives another result where a device has memory of its own, if a clause
   is lost or widened. */
#include "show.h"

#define N 12
double a[N][8], b[N][8];

static void structured(int n, double (*p)[8]) {
#pragma acc transform transpose(p[0:n][0:8]::[2,1])
    {
#ifdef _OPENACC
#pragma acc data copy(p[0:n][0:8]) copyin(b)
#else
#pragma omp target data map(tofrom: p[0:n][0:8]) map(to: b)
#endif
        {
#pragma acc parallel loop present(p[0:n], b) default(none) firstprivate(n) async(1)
#pragma omp target teams distribute parallel for
            for (int i = 0; i < n; ++i)
                for (int j = 0; j < 8; ++j) p[i][j] += b[i][7 - j];
#pragma acc wait
#pragma acc update self(p[:n][:8])
#pragma omp target update from(p[0:n][0:8])
            p[3][4] = -p[4][3];
#pragma acc update device(p[0:n][0:8])
#pragma omp target update to(p[0:\
                               n])
        }
    }
}

static void unstructured(void) {
#pragma acc transform transpose(a[0:N][0:8]::[2,1]) transpose(b[0:N][0:8]::[2,1])
    {
#pragma acc enter data copyin(a[0:12][0:8])
#pragma omp target enter data map(always, to: a[0:12][0:8])
#pragma acc kernels copyin(b[2:3][0:8])
#pragma omp target map(to: b[2:3][0:8])
        for (int i = 0; i < N; ++i) a[i][1] += b[2 + i % 3][5];
        a[0][0] = 1e6;
#pragma acc exit data copyout(a)
#pragma omp target exit data map(from: a)
    }
}

static void implicit(void) {
#pragma acc transform transpose(a[1:N - 1][0:8]::[2,1])
#pragma acc parallel loop
#pragma omp target teams distribute parallel for
    for (int i = 1; i < N; ++i) a[i][2] = a[i][6] + i;
}

int main(void) {
    FILL(a); FILL(b);
    structured(N, a);
    SHOW(a);
    unstructured();
    SHOW(a);
    implicit();
    SHOW(a);
    return 0;
}
