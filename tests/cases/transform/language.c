/* What C allows around a subscript. */
#include <assert.h>
#include <math.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif
#include "show.h"

#define MAX(p, q) ((p) > (q) ? (p) : (q))
#define SAFE_MAX(p, q) __extension__({ __typeof__(p) p_ = (p); __typeof__(q) q_ = (q); p_ > q_ ? p_ : q_; })
#define SET(p, v) p = v
#define EACH(i, n) for (int i = 0; i < (n); ++i)
#define LAST (4 - 1)
#define TWICE(a) (2 * (a))

typedef double real;
struct cell { int id; double v[2]; };
static const int table[2][3] = {{2, 0, 1}, {1, 2, 0}};
static int calls;
static int next(void) { return calls++ % 3; }
static double half(double a) { return a / 2; }

static void names(void) {
    double a[4][5];
    struct { double a[2][2]; } s = {{{1, 2}, {3, 4}}}, *p = &s;
    FILL(a);
#pragma acc transform transpose(a[0:4][0:5]::[2,1]) // a[9][9]
    {
        a[1][2] = s.a[0][1] + p->a[1][0] + TWICE(a[0][1]) + half(a[3][1]);
        {
            double a[2][3] = {{1, 2, 3}, {4, 5, 6}};
#pragma omp parallel for firstprivate(a) num_threads(1)
            for (int i = 0; i < 2; ++i) s.a[i][0] = a[i][2];
        }
        for (int a = 0; a < 2; ++a) s.a[a][1] += a;
        printf("a[1][2] = %g, '%c' \" a[0][0] %zu %zu %zu\n", a[1][2], '"', sizeof a, sizeof(a[0]), sizeof a[0][0]); /* a[7]
        #pragma acc transform transpose(a) */
        a /* here */ [2] // and here
            [3] = a\
[3][LAST];
        goto a;
    a:
        a[0][0] += s.a[1][0];
#ifdef VERBOSE
        if (calls) printf("%d\n", next());
#endif
#if 0
        don't: f(a); return;
#endif
    }
    SHOW(a);
}

static void subscripts(void) {
    real a[3][3];
    int at[3][3] = {{1, 2, 0}, {0, 1, 2}, {2, 0, 1}}, i = 0, j = 0;
    FILL(a);
#pragma acc transform transpose(a[:][:]::[2,1]), transpose(at[0:3][0:3]::[2,1]), transpose(table[0:2][:3]::[2,1])
    {
        a[at[0][at[1][2]]][table[1][at[2][1]]] += 100;
        a[i++][j++] = 7;
        a[i, 2][j ? 1 : 0]--;
        ++(a[next()][1]);
        a[2][next()] *= 3;
        a[1u][(char)2] = -a[0][1];
        SET(a[0][2], MAX(a[1][0], a[2][0]) + SAFE_MAX(a[0][1], 3.0));
        assert(a[0][0] == 7);
        const double list[] = {a[0][1], [2] = a[1][0]};
        EACH(k, 3) {
            switch (k) {
            case 0: continue;
            default: a[k][0] += fabs(list[2 * (k - 1)]); break;
            }
        }
    }
    printf("%d %d %d\n", i, j, calls);
    SHOW(a);
}

static void run_time(int n, int m, double a[n][m], const double (*restrict b)[m], double *flat) {
    int from = 1;
#pragma acc transform transpose(a[from:n-2][2:m > 3 ? m - 3 : 0]::[2,1]) transpose(b[0:n][0:m]::[2,1]) \
        redim-transpose(flat[m:(n-1)*m]::[n-1,m]::[2,1])
    {
        from = 0;
#pragma omp parallel for default(none) shared(a, b, flat) firstprivate(n, m)
        for (int i = 1; i < n - 1; ++i)
            for (int j = 2; j < m - 1; ++j) flat[i * m + j] = a[i][j] += b[i - 1][j + 1] * flat[i * m + 1];
    }
}

static void statements(int choice) {
    double a[2][3], b[3][2];
    struct cell cells[2][2];
    FILL(a); FILL(b);
    memset(cells, 0, sizeof cells);
    if (choice)
#pragma acc transform transpose(a[0:2][0:3]::[2,1])
        a[1][0] = MAX(1, a[0][2]);
    else
#pragma acc transform transpose(a[0:2][0:3]::[2,1])
#pragma acc transform transpose(b[0:3][0:2]::[2,1])
        EACH(i, 2) SET(a[i][1], b[2][i]++); SHOW(a);
#pragma acc transform transpose(cells[0:2][0:2]::[2,1])
    do {
        cells[0][1].v[1] = cells[1][0].id = 4;
        struct cell kept = cells[0][1];
        cells[1][1] = kept;
    } while (0);
    printf("%g %d\n", cells[1][1].v[1], cells[1][0].id);
    SHOW(b);
}

static void swapped(int n) {
    double (*now)[n] = malloc(sizeof(double[n][n])), (*then)[n] = calloc(n, sizeof *then);
    fill(now, sizeof(double[n][n]));
    for (int step = 0; step < 3; ++step) {
#pragma acc transform transpose(then[0:n][0:n]::[2,1])
        {
#ifdef _OPENMP
            if (omp_get_max_threads() < 1) abort();
#endif
            EACH(i, n) EACH(j, n) then[i][j] = now[i][(j + 1) % n] + i;
        }
        double (*kept)[n] = now;
        now = then;
        then = kept;
    }
    show("now", now, sizeof(double[n][n]));
    free(now);
    free(then);
}

int main(void) {
    static double a[300][200], b[300][200], flat[300 * 200];
    names();
    subscripts();
    FILL(a); FILL(b); FILL(flat);
    run_time(300, 200, a, (const double (*)[200])b, flat);
    run_time(1, 200, a, (const double (*)[200])b, flat);
    SHOW(a); SHOW(flat);
    statements(0);
    statements(1);
    swapped(9);
    printf("%s:%d\n", __FILE__, __LINE__);
    return 0;
}
