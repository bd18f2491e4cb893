/* The shapes and rules of Hoshino, Maruyama and Matsuoka's examples, in both spellings. */
#include "show.h"

#define Z 5
#define Y 6
#define X 7

struct four_double { double a, b, c, d; };
double A[Z][Y][X][4], B[Z * Y * X * 4], R[Z * Y * X * 4];
struct four_double C[Z][Y][X];
double foo_a[100][100][3], foo_b[100][100][3];

int main(void) {
    int i, j, k;
    FILL(A); FILL(B); FILL(R); FILL(C); FILL(foo_a);

#pragma acc transform transpose(foo_a [0:100][0:100][0:3],[1,3,2])
    {
#pragma acc data copy (foo_a[0:100][0:100][0:3],foo_b [0:100][0:100][0:3])
        {
#pragma acc kernels
#pragma acc loop gang independent
            for (k = 0; k < 100; k++) {
#pragma acc loop vector independent
                for (j = 0; j < 100; j++)
                    for (i = 0; i < 3; i++) foo_b[k][j][i] = foo_a[k][j][i];
            }
        }
    }

#pragma acc transform transpose (A[0:Z]:[0:Y]:[0:X]:[0:4]::[4,1,2,3]), redim (B[0:Z*Y*X*4]::[Z,Y,X,4]) \
        expand (C[0:Z][0:Y][0:X]) redim-transpose(R[0:Z*Y*X*4]::[Z,Y,X,4]::[4,1,2,3])
#pragma acc parallel loop collapse(3) copy(A, B[0:Z*Y*X*4], C[0:Z][0:Y][0:X], R[:840])
    for (int z = 0; z < Z; z++)
        for (int y = 0; y < Y; y++)
            for (int x = 0; x < X; x++) {
                const int at = ((z * Y + y) * X + x) * 4;
                A[z][y][x][1] += A[z][y][x][3] * C[z][y][x].b;
                B[at + 2] = B[at] - R[at + 3];
                C[z][y][x].d = C[z][y][x].a + z;
                R[at + 1] *= 2;
            }

#pragma acc transform redim-transpose(R[0:Z*Y*X*4],[Z,Y,X,4],[2,4,1,3]) redim(B[4:8],[2,4]) expand(C[1:2][0:Y][2:3],[4,3,1,2])
    for (i = 0; i < Z * Y * X * 4; i++) R[i] += B[4 + i % 8] + C[1 + i % 2][i % Y][2 + i % 3].c++;

    SHOW(foo_b); SHOW(A); SHOW(B); SHOW(C); SHOW(R);
    return 0;
}
