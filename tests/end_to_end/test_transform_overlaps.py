"""An array that the block may also reach under another name."""

import signal
import unittest

from translating import OFFLOAD, TranslatorTest

EACH = "for (int i = 0; i < 4; ++i) for (int j = 0; j < 5; ++j)"
CLAUSE = "transpose(a[0:4][0:5]::[2,1])"
SHARED = """#include "show.h"
#include <string.h>
struct holder { int n; double *data; };
extern double pool[200], *global, **rows;
extern int order[20];
void f(int n, double (*a)[5], double *b, struct holder *h);
"""
# The array is pool[40] to pool[59], and each other name starts at pool[AT].
CALLER = """
double pool[200], *global, **rows;
int order[20];
int main(int count, char **arguments) {
    double *starts[4];
    struct holder h = {20, global = pool + AT};
    for (int i = 0; i < 20; ++i) order[i] = i * 7 % 20, starts[i / 5] = pool + AT + i / 5 * 5;
    rows = starts;
    FILL(pool);
    f(20, (double (*)[5])(pool + 40), pool + AT, &h);
    SHOW(pool);
}
"""


def function(block, top="", before="", clause=CLAUSE):
    return f"""{SHARED}{top}
void f(int n, double (*a)[5], double *b, struct holder *h) {{
    {before}
#pragma acc transform {clause}
    {{
{block}
    }}
}}
"""


class OverlapsTest(TranslatorTest):
    def outcome_at(self, start, source, flags=()):
        """The caller is in another file, so the translator cannot see what it passes."""
        caller = self.write("caller.c", SHARED + CALLER)
        return self.outcome(source, flags=[f"-DAT={start}", caller, *flags])

    def check(self, apart, overlapping, *cases, name="a.c"):
        flags = ["-DAT=atoi(arguments[1])", self.write("caller" + name[1:], SHARED + CALLER)]
        for block, *parts in cases:
            with self.subTest(block):
                outcomes = self.outcomes(function(block, *parts), [["20"], ["30"]], name, flags)
                self.assertEqual(outcomes, [apart, overlapping])

    def test_a_pointer_that_starts_before_the_array_and_runs_into_it(self):
        add = "static void add(double *p, int n) { for (int k = 0; k < n; ++k) p[k] += 1; }"
        self.check(
            "direct",
            "original",
            (f"{EACH} a[i][j] += b[19 - i * 5 - j] + 1;",),
            (f"{EACH} b[i * 5 + j] = a[3 - i][j] + 1;",),
            (f"{EACH} a[i][j] += *(global + 5 * i + j) + 1;",),
            (f"{EACH} a[i][j] += h->data[h->n - 1] + 1;",),
            (f"{EACH} {{ const double *row = b + 5 * i; a[i][j] += row[j] + 1; }}",),
            ("for (double *p = b; p < b + n; ++p) *p += ++a[0][1];",),
            (f"{EACH} a[i][j] += B(i, j) + 1;", "#define B(i, j) b[(i) * 5 + (j)]"),
            (f"{EACH} a[i][j] += peek(15);", "static double peek(int k) { return global[k]; }"),
            ("a[0][1] += 1; add(b, n); a[1][0] *= 2;", add),
            ("a[0][1] += 1; memset(b, 0, n * sizeof *b); a[1][0] += 2;",),
            (f"{EACH} a[i][j] += ((const char *)b)[86];",),
        )

    def test_a_pointer_that_starts_after_the_array_and_runs_back(self):
        source = function(f"{EACH} a[i][j] += b[-j] + 1;")
        self.assertEqual(self.outcome_at(64, source), "direct")
        self.assertEqual(self.outcome_at(62, source), "original")
        self.assertRegex(self.execute().stderr, r"a\.c:12:\d+: cannot transform a: b\[-j\] may lie")

    def test_what_has_no_bounds_is_looked_for_in_the_copy(self):
        self.check(
            "checked",
            "checked",
            (f"{EACH} a[i][j] += b[order[i * 5 + j]] + 1;",),
            (f"{EACH} b[order[i * 5 + j]] += a[i][j] + 1;",),
            (f"{EACH} {{ rows[3 - i][j] += a[i][j]; a[1][0] += rows[i][j]; }}",),
            ("double *p = b; while (n--) *p++ += ++a[0][1];",),
            (f"{EACH} a[i][j] += (j % 2 ? b : global)[15];",),
            (f"{EACH} a[i][j] += B(order[j]);", "#define B(k) b[k]"),
            (
                f"{EACH} a[i][j] += MAX(b[order[j]], 3);",
                "#define MAX(x, y) ((x) > (y) ? (x) : (y))",
            ),
            (f"#pragma acc kernels\n{EACH} a[i][j] += b[order[i * 5 + j]] + 1;",),
            (
                f"{EACH} flat[i * 5 + j] += b[order[i * 5 + j]];",
                "",
                "double *flat = a[0];",
                "redim-transpose(flat[0:20]::[4,5]::[2,1])",
            ),
            (
                f"{EACH} p[j].y += ++b[order[i * 5 + j]];",
                "struct pair { double x, y; };",
                "struct pair *p = (struct pair *)a;",
                "expand(p[0:10]::[2,1])",
            ),
        )

    def test_two_transformed_arrays(self):
        before = "double (*c)[5] = (double (*)[5])b;"
        other = "transpose(c[0:4][0:5]::[2,1])"
        block = f"{EACH} a[i][j] += c[i][j]++;"
        self.check(
            "direct",
            "original",
            (block, "", before, f"{CLAUSE} {other}"),
            (f"a[0][1]++;\n#pragma acc transform {other}\n{block}", "", before),
        )
        # The sections are apart, but a subscript of one goes into the other.
        block = f"{EACH} a[i][j] += c[order[j] % 4][j]++;"
        self.check("checked", "checked", (block, "", before, f"{CLAUSE} {other.replace('4', '2')}"))

    def test_cpp(self):
        includes = "#include <algorithm>\n#include <span>\n"
        matrix = (
            "struct M { double *d; int w; double& operator()(int i, int j) { return d[i*w+j]; } };"
        )
        self.check(
            "direct",
            "original",
            (f"{EACH} {{ double& r = b[i * 5 + j]; a[i][j] += r++; }}",),
            (f"{EACH} a[i][j] += std::max(b[15], 1.0);", includes),
            (f"{EACH} a[i][j] += m(i, j)++;", matrix, "M m{b, 5};"),
            (
                f"{EACH} a[i][j] += last(s);",
                includes + "double last(const std::span<double>& s) { return s[19]; }",
                "std::span<double> s(b, 20);",
            ),
            ("a[0][1]++; P q = p[5]; p[6] = q;", "struct P { double x, y; };", "P* p = (P*)b;"),
            (f"{EACH} a[i][j] += s[15];", includes, "std::span<double> s(b, 20);"),
            ("for (double& x : s) x += ++a[0][1];", includes, "std::span<double> s(b, 20);"),
            (
                "a[0][1]++; std::fill(s.begin(), s.end(), 2);",
                includes,
                "std::span<double> s(b, 20);",
            ),
            name="a.cpp",
        )

    def test_what_cannot_be_checked_keeps_the_original_layout_and_says_so(self):
        gather = "static double gather(const double *p, int k) { return p[order[k]]; }"
        source = function(f"{EACH} a[i][j] += gather(b, i * 5 + j);", gather)
        self.assertEqual(self.outcome_at(30, source), "original")
        said = self.command("transform", "a.c").stderr
        self.assertRegex(said, r"a\.c:12:\d+: cannot transform a: p\[order\[k\]\] may reach it")
        promised = source.replace(
            "double (*a)[5], double *b, struct holder *h) {",
            "double (*restrict a)[5], double *b, struct holder *h) {",
        )
        self.assertEqual(self.outcome_at(100, promised), "direct")
        self.write("a.c", source.replace("[2,1]", "auto"))
        self.assertIn("may reach it", self.command("transform", "a.c", code=2).stderr)

    def test_code_under_an_if_matters_only_where_it_is_compiled(self):
        source = function(f"{EACH} a[i][j]++;\n#ifdef MORE\nb[11] += 1;\n#endif")
        self.assertEqual(self.outcome_at(30, source), "direct")
        self.assertEqual(self.outcome_at(30, source, flags=["-DMORE"]), "original")

    def test_a_use_that_spans_elements_stops_the_program(self):
        block = "a[0][0]++; struct pair both = ((struct pair *)b)[order[15]]; a[1][1] = both.y;"
        source = function(block, "struct pair { double x, y; };")
        self.compile(
            self.translate(self.write("a.c", source)), "-DAT=30", self.write("b.c", SHARED + CALLER)
        )
        done = self.execute()
        self.assertIn(-done.returncode, (signal.SIGILL, signal.SIGTRAP))
        self.assertRegex(done.stderr, r"a\.c:12: .* overlaps several elements of a")

    def test_a_device_with_its_own_memory(self):
        self.require_device()
        block = (
            f"#pragma omp target map(a[0:4], order) map(to: b[0:n])\n{EACH} a[i][j] += b[order[j]];"
        )
        caller = self.write("caller.c", SHARED + CALLER)
        translated = self.translate(self.write("a.c", function(block)))
        flags = ["-DAT=20", caller, *OFFLOAD]
        expected = self.output_of("a.c", *flags, compiler="clang")
        self.assertEqual(self.output_of(translated, *flags, compiler="clang"), expected)
        self.assertEqual(self.execute().stderr, "")
        self.compile(translated, "-DAT=30", caller, *OFFLOAD, compiler="clang")
        self.assertIn("b[0:n] goes to a device, and may lie in it", self.execute().stderr)


class OneFileTest(TranslatorTest):
    def source(self, top, before, block):
        return f"""#include "show.h"
            #include <pthread.h>
            #include <stdint.h>
            #include <string.h>
            int order[20] = {{3, 19, 7, 12, 1}};
            {top}
            int main(void) {{
                {before}
            #pragma acc transform {CLAUSE}
                {{ {block} }}
                show("a", a, 20 * sizeof(double));
            }}"""

    def test_addresses_that_take_a_route_of_their_own(self):
        local = "double a[4][5]; FILL(a);"
        for top, before in (
            ("", f"{local} double *p = (double *)((uintptr_t)a + 0);"),
            ("", f"{local} uintptr_t kept = (uintptr_t)a; double *p = (double *)kept;"),
            ("", f"{local} double *q = a[0], *p; memcpy(&p, &q, sizeof p);"),
            (
                "static void get(double **to, double *from) { *to = from; }",
                f"{local} double *p; get(&p, a[0]);",
            ),
        ):
            for block in (f"{EACH} a[i][j] += p[7];", f"{EACH} a[i][j] += p[order[j]];"):
                with self.subTest(before + block):
                    self.assertIn(
                        self.outcome(self.source(top, before, block), may_refuse=True),
                        ("original", "refused"),
                    )

    def test_the_elements_of_a_container(self):
        top = "#include <span>\n#include <vector>"
        vectors = "std::vector<double> u(40, 1), v(40, 2); auto a = (double (*)[5])(u.data() + 10);"
        viewed = "double u[40]{}, *p = u; std::span<double> s(u); auto a = (double (*)[5])&s[10];"
        for before, other, how in (
            (vectors, "v[11] + u.size()", "direct"),
            (vectors, "u[11]", "original"),
            (vectors + "std::swap(u, v);", "v[11]", "original"),
            (vectors + "auto it = u.begin();", "*(it + 11)", "checked"),
            (viewed, "p[11]", "original"),
        ):
            with self.subTest(before + other):
                source = self.source(top, before, f"{EACH} a[i][j] += {other} + 1;")
                self.assertEqual(self.outcome(source, name="a.cpp", sanitized=False), how)

    def test_separate_allocations_need_no_check(self):
        before = "double (*a)[5] = calloc(20, 8), *p = calloc(20, 8); fill(p, 160);"
        source = self.source("", before, f"{EACH} a[i][j] += p[order[j]];")
        self.assertEqual(self.outcome(source, sanitized=False), "direct")

    def test_one_member_of_two_structs(self):
        top = "struct field { double *data; } u, v; double x[20], y[20];"
        before = "FILL(x); u.data = x; v.data = {}; double (*a)[5] = (double (*)[5])u.data;"
        for memory, how in (("y", "direct"), ("x", "original")):
            source = self.source(top, before.format(memory), f"{EACH} a[i][j] += v.data[7]++;")
            self.assertEqual(self.outcome(source), how)

    def test_a_function_that_runs_at_exit(self):
        top = "double a[4][5]; static void last(void) { SHOW(a); }"
        self.write("a.c", self.source(top, "atexit(last);", "a[0][1] = 1; exit(0);"))
        self.assertIn("last uses it", self.command("transform", "a.c", code=2).stderr)

    def test_another_thread(self):
        top = """static double a[4][5]; pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
            static void *work(void *p) { pthread_mutex_lock(&lock); a[3][0] = 9; return p; }"""
        before = "pthread_t t; pthread_mutex_lock(&lock); pthread_create(&t, 0, work, 0);"
        block = "a[0][1] = 1; pthread_mutex_unlock(&lock); pthread_join(t, 0); a[0][2] = a[3][0];"
        self.assertEqual(
            self.outcome(self.source(top, before, block), flags=["-pthread"]), "original"
        )

    def test_memory_from_another_file_that_keeps_its_address(self):
        other = "double kept[20]; double *get(void) { return kept; } void bump(void) { kept[1]++; }"
        top = "double *get(void); void bump(void);"
        source = self.source(top, "double (*a)[5] = (double (*)[5])get();", "a[0][1]++; bump();")
        self.assertEqual(self.outcome(source, flags=[self.write("b.c", other)]), "original")


if __name__ == "__main__":
    unittest.main()
