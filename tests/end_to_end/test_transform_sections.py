"""Subscripts that leave their section, and the ways of writing a section."""

import shutil
import signal
import unittest

from harness import CASES
from translating import OFFLOAD, TranslatorTest

INSIDE = "transpose(a[1:n-2][0:n]::[2,1])"
WHOLE = "transpose(a[0:n][0:n]::[2,1])"
EACH = "for (int i = 0; i < n; ++i) for (int j = 0; j < n; ++j)"
INNER = "for (int i = 1; i < n - 1; ++i) for (int j = 0; j < n; ++j)"


def program(block, clause=WHOLE, top="", before=""):
    return f"""#include "show.h"
#define N 8
struct pair {{ double x, y; }};
double grid[N][N], b[N][N], flat[N * N];
struct pair pairs[N];
int order[N] = {{3, 7, 0, 5, 1, 6, 2, 4}};
{top}
static void f(int n, int m, double (*a)[N]) {{
    {before}
#pragma acc transform {clause}
    {{
{block}
    }}
}}
int main(int count, char **arguments) {{
    FILL(grid); FILL(flat); FILL(pairs);
    f(N - 1 + count, count, grid);
    SHOW(grid); SHOW(b); SHOW(flat); SHOW(pairs);
}}
"""


class SectionsTest(TranslatorTest):
    def test_the_reported_programs(self):
        for name, printed in (("halo.c", "15848\n"), ("enum-extents.c", "4\n")):
            shutil.copy(CASES / "transform" / name, self.folder)
            self.assertEqual(self.output_of(self.assert_same_results(name)), printed)
        said = self.command("transform", "halo.c").stderr
        self.assertRegex(said, r"halo\.c:4:\d+: a subscript of a leaves its section")

    def test_subscripts_that_are_shown_to_stay_inside_cost_nothing(self):
        smaller = "#define MIN(x, y) ((x) < (y) ? (x) : (y))"
        for block, top in (
            (f"{INNER} a[i][j] = a[i - 1][j] + a[i + 1][n - 1 - j];", ""),
            (f"{EACH} if (i > 0 && j + m < n) a[i][j] += a[i - 1][j + m];", ""),
            (f"{EACH} {{ if (j == 0 || j == n - 1) continue; a[i][j - 1] += a[i][j + 1]; }}", ""),
            (f"{EACH} a[i][j] += a[(i + 1) % n][j == 0 ? n - 1 : j - 1];", ""),
            ("for (int i = n - 1; i >= 0; i--) for (int j = 0; j <= i; j++) a[i - j][j]++;", ""),
            ("for (int k = 0; k != n * n; k++) a[k / n][k % n] += k;", ""),
            ("for (int i = 0; i < n; i += 2) a[i + 1][0] = a[i][1];", ""),
            ("for (size_t i = 1; i < (size_t)n; ++i) a[i - 1][0] = a[i][1];", ""),
            ("int i, k; for (i = 0; i < n; i = i + 1) { k = n - 1 - i; a[k][i] = i; }", ""),
            (f"{EACH} {{ const int k = order[j]; if (k >= 0 && k < n) a[i][k] += j; }}", ""),
            (f"{EACH} {{ int k = order[j]; if (k < 0 || k >= n) abort(); a[k][i] += j; }}", ""),
            (f"{EACH} a[flip(n, i)][j] += i;", "static int flip(int n, int i) { return n-1-i; }"),
            ("for (int i = 0; i < size.n; ++i) a[i][0]++;", "struct { int n; } size = {N};"),
            (
                "for (int t = 0; t < n; t += 3) for (int i = t; i < MIN(t + 3, n); ++i) a[i][0]++;",
                smaller,
            ),
        ):
            with self.subTest(block):
                self.assertEqual(self.outcome(program(block, top=top)), "direct")

    def test_a_subscript_outside_the_section_finds_the_original(self):
        for block, clause in (
            (f"{INNER} b[i][j] = a[i - 1][j] + a[i + 1][j];", INSIDE),
            (f"{INNER} a[i + 1][j] += a[i][j];", INSIDE),
            ("a[0][2] = a[1][3]; a[1][2] = a[0][2] + 1;", INSIDE),
            (f"{EACH} a[i][j] += a[j][i];", "transpose(a[0:n][1:n-2]::[2,1])"),
            (f"{EACH} a[order[i]][j] += a[j][order[i]];", INSIDE),
            ("int i = 0; while (i < n) a[i++][m++ % n] += 1;", INSIDE),
            (f"{INNER} {{ int k = i - 1; if (k < 1) k = n - 1; a[k][j] += i; }}", INSIDE),
            ("for (int i = 1; i < n - 1; ++i) { i += m; a[i + 1][0] += i; }", INSIDE),
            ("int i = 0; goto in; for (i = 1; i < n - 1; ++i) { in: a[i][1]++; }", INSIDE),
            ("int i = 0; switch (m) { case 0: i = 1; case 1: a[i][1]++; }", INSIDE),
            ("for (int i = 1; i < n - 1; ++i) { a[i][1]++; if (i == 2) n++; }", INSIDE),
            (
                "for (unsigned char i = 0; i < 4; ++i) a[(signed char)(i * 64) / 64 + 2][1]++;",
                INSIDE,
            ),
            (f"{EACH} flat[i * n + j] += i;", "redim-transpose(flat[n:n*(n-1)]::[n-1,n]::[2,1])"),
            ("for (int i = 0; i < n; i++) flat[order[i] * 4]++;", "redim(flat[8:16]::[4,4])"),
            (
                "for (int i = 1; i < n; i++) pairs[i].y += pairs[i-1].x;",
                "expand(pairs[1:n-1]::[2,1])",
            ),
            ("for (int i = 0; i < n; i++) grid[order[i]][i]++;", "transpose(grid[2:3][:]::auto)"),
        ):
            with self.subTest(block):
                self.assertEqual(self.outcome(program(block, clause)), "checked")

    def test_a_subscript_that_runs_into_the_next_row(self):
        for block, how in (
            (f"{INNER} a[i][j] += a[i][j + 1] + a[i][j - 1];", "checked"),
            ("for (int k = 0; k < n; ++k) a[0][order[k] * 7] += k;", "checked"),
            ("for (int k = 0; k < n * n; ++k) a[0][k] += k;", "original"),
        ):
            with self.subTest(block):
                self.assertEqual(self.outcome(program(block), sanitized=False), how)

    def test_bounds_that_only_the_run_shows_choose_the_original_layout(self):
        jumping = "for (int i = 1; i < last; ++i) a[i][1]++; if (m) goto on; b[0][0]++; on:;"
        self.assertEqual(self.outcome(program(jumping, INSIDE, "int last = N;")), "original")
        shifted = "for (int i = 1; i < n - 1; ++i) a[i + m][1] += a[i][2];"
        self.assertEqual(self.outcome(program(shifted, INSIDE)), "original")
        self.assertRegex(self.execute().stderr, r"a\.c:12:33: .*subscript 1 here may leave")

    def test_a_bound_that_a_callee_or_a_pointer_changes_is_not_trusted(self):
        loop = "for (int i = 1; i < last; ++i) {{ a[i][1]++; if (i == 1) {}; }}"
        grow = "int last = 3; static void grow(void) { last = N; }"
        self.assertEqual(self.outcome(program(loop.format("grow()"), INSIDE, grow)), "checked")
        source = program(loop.format("*p = N"), INSIDE, before="int last = 3, *p = &last;")
        self.assertEqual(self.outcome(source), "checked")

    def test_a_block_with_state_of_its_own_is_never_repeated(self):
        block = "static int calls; for (int i = 1; i < n - 1; ++i) a[i + m][1] += ++calls;"
        self.assertEqual(self.outcome(program(block, INSIDE)), "checked")

    def test_it_holds_under_other_macros_than_it_was_translated_with(self):
        for top, block in (
            ("#ifndef R\n#define R 0\n#endif", f"{INNER} a[i + R][j]++;"),
            ("#ifndef R\n#define R 0\n#endif\n#define UP(i) ((i) + R)", f"{INNER} a[UP(i)][j]++;"),
            (
                "#ifdef R\n#define UP(i) i + 1\n#else\n#define UP(i) i\n#endif",
                f"{INNER} a[UP(i)][j]++;",
            ),
            ("#ifdef R\nenum { UP = 1 };\n#else\nenum { UP };\n#endif", f"{INNER} a[i + UP][j]++;"),
            ("", f"{EACH}\n#ifndef R\nif (i > 0 && i < n - 1)\n#endif\na[i][j]++;"),
            ("", f"{INNER} {{ int k = i;\n#ifdef R\nk += 1;\n#endif\na[k][j]++; }}"),
        ):
            with self.subTest(top + block):
                self.assertNotEqual(
                    self.outcome(program(block, INSIDE, top), flags=["-DR=1"]), "direct"
                )

    def test_subscripts_are_evaluated_in_order(self):
        top = "static int turn; static int next() { return order[turn++ % N]; }"
        source = program(f"{EACH} a[next()][next()] += i;", INSIDE, top)
        self.assertEqual(self.outcome(source, name="a.cpp"), "checked")

    def test_threads_and_atomics(self):
        block = f"""#pragma omp parallel for default(none) shared(a, order) firstprivate(n)
            #pragma acc parallel loop copy(a[0:n][0:n])
            {EACH} {{
            #pragma omp atomic
            #pragma acc atomic
                a[order[j]][1] = a[order[j]][1] + 1;
            }}"""
        self.assertEqual(self.outcome(program(block, INSIDE)), "checked")

    def test_a_device_with_its_own_memory(self):
        target = "#pragma omp target map(a[0:n][0:n], order)\n"
        self.require_device()
        halo = self.write("a.c", program(f"{target}{INNER} a[i][j] += a[i - 1][j];", INSIDE))
        expected = self.output_of(halo, *OFFLOAD, compiler="clang")
        self.assertEqual(self.output_of(self.translate(halo), *OFFLOAD, compiler="clang"), expected)

        indirect = f"{target}{EACH} a[order[i]][j] += i;"
        expected = self.output_of(self.write("a.c", program(indirect)), *OFFLOAD, compiler="clang")
        self.assertEqual(
            self.output_of(self.translate("a.c"), *OFFLOAD, compiler="clang"), expected
        )
        self.write("a.c", program(indirect, INSIDE))
        self.compile(self.translate("a.c"), *OFFLOAD, compiler="clang")
        done = self.execute()
        self.assertIn(-done.returncode, (signal.SIGILL, signal.SIGTRAP))
        self.assertIn("a.c:13: a subscript of a leaves its section on a device", done.stderr)


class ExtentsTest(TranslatorTest):
    def source(self, top, section, moved):
        block = f"#pragma acc parallel loop copy(grid{moved})\n{EACH} grid[i][j] += i;"
        return program(block, f"transpose(grid{section}::[2,1])", top).replace(
            "count, grid", "1, b"
        )

    def test_every_form_of_a_constant(self):
        rows = "sizeof grid / sizeof grid[0]"
        for name, top, extent in (
            ("a.c", "enum { R = 8 };", "R"),
            ("a.c", "enum { P = 6, Q, R };", "R"),
            ("a.c", "enum { H = N / 2 };", "2 * H"),
            ("a.c", "static const int R = 8;", "R"),
            ("a.c", "", rows),
            ("a.c", "#define COUNT(x) (sizeof(x) / sizeof(*(x)))", "COUNT(order)"),
            ("a.c", "#ifndef R\n#define R 8u\n#endif", "R"),
            ("a.c", "static int twice(int x) { return 2 * x; }", "twice(4)"),
            ("a.c", "", "(1 << 3)"),
            ("a.cpp", "constexpr int R = 8;", "R"),
            ("a.cpp", "enum class E { R = 8 };", "static_cast<int>(E::R)"),
            ("a.cpp", "enum class E { R = 8 };", "int(E::R)"),
            ("a.cpp", "struct G { static constexpr long R = 8; };", "G::R"),
            ("a.cpp", "namespace g { const int R = 8; }\nusing namespace g;", "R"),
            ("a.cpp", "constexpr int rows() { return 8; }", "rows()"),
        ):
            section = f"[0:{extent}][0:{extent}]"
            for moved in (section, "[0:8][:N]"):
                with self.subTest(top=top, section=section, moved=moved):
                    source = self.source(top, section, moved).replace("i < n", f"i < {extent}")
                    self.assertEqual(self.outcome(source, name=name, sanitized=False), "direct")

    def test_a_parameter_that_is_declared_with_its_extents_is_moved_whole(self):
        source = program(f"#pragma acc parallel loop copy(a)\n{EACH} a[i][j] += i;")
        self.assertEqual(self.outcome(source.replace("(*a)[N]", "a[N][N]")), "direct")

    def test_a_clause_for_parts_of_rows(self):
        block = "for (int i = 1; i < 7; ++i) for (int j = 1; j < 7; ++j) a[i][j] = a[i - m][j] + 1;"
        moves = "#pragma acc kernels copyout(a[1:6][1:6])\n#pragma omp target map(a[1:6][1:6])\n"
        source = program(moves + block, "transpose(a[1:6][1:6]::[2,1])")
        self.assertEqual(self.outcome(source), "original")

    def test_a_clause_that_moves_a_part(self):
        self.write("a.c", self.source("enum { R = 8, H = R / 2 };", "[0:R][0:R]", "[0:H][0:R]"))
        self.assertIn("only in part", self.command("transform", "a.c", code=2).stderr)
        self.assertEqual(self.outcome(self.source("", "[0:8][0:8]", "[0:n][0:8]")), "direct")
        self.assertEqual(self.outcome(self.source("", "[0:8][0:8]", "[0:m][0:8]")), "original")


if __name__ == "__main__":
    unittest.main()
