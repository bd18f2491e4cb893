"""collapse(auto) and tile(auto)."""

import subprocess
import unittest

from translating import TranslatorTest

PROGRAM = """#include <math.h>
#include <stdio.h>
double a[37][53], b[37][53], flat[37 * 53], total, other(double);
void nest(int n, int m) {
    int i, j;
#pragma omp parallel for %s
    %s
}
double other(double x) { return x; }
int main(void) {
    for (int i = 0; i < 37 * 53; ++i) b[i / 53][i %% 53] = i %% 11;
    nest(37, 53);
    nest(0, 5);
    nest(5, 0);
    for (int i = 0; i < 37 * 53; ++i) total += (a[i / 53][i %% 53] + flat[i]) * (i %% 7);
    printf("%%.6f\\n", total);
}
"""
LOOPS = "for (int i = 0; i < n; ++i)\n for (int j = 0; j < m; j++) "


class NestTest(TranslatorTest):
    def translated(self, clauses, loops, code=0):
        (self.folder / "nest.c").write_text(PROGRAM % (clauses, loops))
        return self.command("transform", "nest.c", "-o", "out.c", code=code).stderr

    def printed(self, file, *flags):
        line = ["gcc", "-O1", "-fopenmp", "-w", *flags, file, "-lm"]
        subprocess.run(line, cwd=self.folder, check=True)
        return subprocess.check_output("./a.out", cwd=self.folder, env=self.env)

    def test_every_value_gives_the_same_result(self):
        nests = {
            "": LOOPS + "{ double t = sqrt(b[i][j]); a[i][j] += t + i; }",
            "private(j)": "for (i = 1; i <= n - 2; i += 1) {\n for (j = 2; j < m; ++j)\n"
            " flat[i * m + j] = b[i - 1][j] + j; }",
            "reduction(+ : total)": LOOPS + "for (int k = 0; k < 3; ++k) total += b[i][j] * k;",
        }
        values = [[], ["-DT_i=4", "-DT_j=16"], ["-DT_i=0", "-DT_j=1", "-Dcollapse_nest=2"]]
        for clauses, loops in nests.items():
            (self.folder / "plain.c").write_text(PROGRAM % (clauses, loops))
            said = self.translated(f"collapse(auto) tile(auto(T)) {clauses}", loops)
            self.assertIn("the macro collapse_nest is 1 by default", said)
            for flags in values:
                self.assertEqual(
                    self.printed("out.c", *flags), self.printed("plain.c"), (loops, flags)
                )

    def test_a_nest_that_does_not_allow_it_is_refused(self):
        for loops, reason in {
            LOOPS + "a[i][j] = j ? a[i][j - 1] + 1 : 0;": "other elements of a",
            LOOPS + "flat[i] += b[i][j];": "same element of flat",
            LOOPS + "flat[i * m + j / 2] += 1;": "same element of flat",
            LOOPS + "flat[i + j] += 1;": "same element of flat",
            LOOPS + "{ int k = -j; flat[i * m + j + k] += 1; }": "same element of flat",
            LOOPS + "{ double* p = a[i]; p[0] += j; }": "same element of p",
            LOOPS + "total += 1;": "same variable, total",
            LOOPS + "a[i][j] = other(1);": "calls a function",
            LOOPS + "{ if (b[i][j] > 3) break; a[i][j] = 1; }": "left early",
            LOOPS.replace("j < m", "j < i") + "a[i][j] = 1;": "depend on i",
            "for (int i = 0; i < n; ++i) { flat[i] = 0; for (j = 0; j < m; ++j); }": "single loop",
        }.items():
            for clause in ("collapse(auto)", "tile(auto)"):
                self.assertRegex(
                    self.translated(clause, loops, code=2), rf"nest.c:\d+:\d+: .*{reason}"
                )

    def test_a_kernel_gets_the_parameters(self):
        source = """extern "C" void scale(double* out, const double* in, int n) {
        #pragma omp parallel for collapse(auto) tile(auto)
            for (int i = 0; i < n / 10; ++i)
                for (int j = 0; j < 10; ++j)
                    for (int k = 0; k < 1; ++k) out[10 * i + j] = 2 * in[10 * i + j];
        }
        extern "C" void scale_reference(double* out, const double* in, int n) {
            for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
        }"""
        kernel = self.write_kernel(source, parameters=None, problem={"n": 1000})
        result = self.sweep(kernel, "--budget", 5, "--strategy", "random")
        self.assertEqual(
            set(result["settings"]), {"collapse_scale", "tile_scale_i", "tile_scale_j"}
        )
        self.assertEqual((result["space"], result["counts"]), (2 * 4 * 5, {"ok": 5}))


if __name__ == "__main__":
    unittest.main()
