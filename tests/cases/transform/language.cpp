// What C++ adds.
#include <algorithm>
#include <complex>
#include <stdexcept>
#include <vector>
#include "show.h"

namespace grid {
double a[4][6];
struct Point { double x, y; };
}

static int counter;
static int next() { return counter++; }
static void fail_if(bool so) { if (so) throw std::runtime_error("stop"); }

namespace grid {
void sweep(double (&b)[6][4], const std::vector<double>& weights) {
    const auto square = [](double v) { return v * v; };
#pragma acc transform transpose(a[0:4][0:6]::[2,1]) transpose(b[0:6][0:4]::[2,1])
    {
        for (int i : {0, 1, 2}) a[i][i + 1] = std::max(a[i][0], b[i + 1][i]) + square(weights[i]);
        std::swap(a[0][5], b[5][0]);
        (counter > 1'000 ? a[1][0] : a[2][1]) = static_cast<float>(b[0][3]);
        a[next()][next() + 2] = -1;
        puts(R"x(a[0][0] )" )x");
    }
}
}

struct Solver {
    std::vector<grid::Point> points{12};
    void step() {
        grid::Point* p = points.data();
        const int n = points.size();
        fill(p, n * sizeof *p);
#pragma acc transform expand(p[0:n]::[2,1])
#pragma omp parallel for
        for (int i = 0; i < n; ++i) p[i].y += p[n - 1 - i].x;
        show("points", p, n * sizeof *p);
    }
};

int main() {
    double b[6][4];
    grid::Point points[2][3];
    std::complex<double> z[2][3];
    FILL(grid::a); FILL(b); FILL(points); FILL(z);
    grid::sweep(b, {1, 2, 3});
    Solver().step();
    try {
#pragma acc transform transpose(b[0:6][0:4]::[2,1]) transpose(points[0:2][0:3]::[2,1]) transpose(z[0:2][0:3]::[2,1])
        {
            const grid::Point kept = points[0][2];
            points[1][0] = points[0][1];
            points[1][1] = kept;
            z[0][1] *= z[1][2] + z[1][0].real();
            b[4][1] = 5;
            fail_if(b[4][1] == 5);
            b[4][2] = 6;
        }
    } catch (const std::exception& error) {
        puts(error.what());
    }
    SHOW(grid::a); SHOW(b); SHOW(points); SHOW(z);
}
