"""`crosstune transform` keeps what a program computes, and changes where its elements lie."""

import itertools
import re
import shutil
import signal
import subprocess
import unittest

from harness import BINARY, CASES
from translating import OFFLOAD, TranslatorTest

WARNINGS = ["-Wall", "-Wextra", "-Wshadow", "-Wno-unknown-pragmas"]

# Prints each copy as it is freed.
SPY = """
#include <stdio.h>
void __real_free(void *);
void __wrap_free(void *copy) {
    for (int i = 0; i < 24; ++i) printf("%d ", ((int *)copy)[i]);
    puts("");
    __real_free(copy);
}
struct quad { int p, q, r, s; };
union { int cube[2][3][4]; int flat[24]; struct quad quads[2][3]; } u;
int main(void) {
    for (int i = 0; i < 24; ++i) u.flat[i] = i;
    int (*cube)[3][4] = u.cube, *flat = u.flat;
    struct quad (*quads)[3] = u.quads;
    BLOCKS
}
"""

SMALL = """double a[4][5];
int main(void) {
#pragma acc transform transpose(a[0:4][0:5]::[2,1])
    {
        a[1][2] = 3;
    }
    return a[1][2] != 3;
}
"""


def in_order(order):
    """The numbers of a row-major 2 x 3 x 4 array's elements, as that order lays them out."""
    extents, strides = (2, 3, 4), (12, 4, 1)
    points = itertools.product(*(range(extents[d - 1]) for d in order))
    return [sum(i * strides[d - 1] for i, d in zip(point, order)) for point in points]


class SameResultsTest(TranslatorTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(CASES / "transform", self.folder, dirs_exist_ok=True)

    def test_the_papers_examples(self):
        translated = self.assert_same_results("paper.c")
        for compiler in ("gcc", "clang"):
            self.assertEqual(self.compile(translated, *WARNINGS, compiler=compiler), "")

    def test_c(self):
        self.assert_same_results("language.c", "--", "-fopenmp")

    def test_cpp(self):
        self.assert_same_results("language.cpp")

    def test_bounds_checks_pass_a_sound_program(self):
        self.assert_same_results("paper.c", "--check-bounds")

    def test_data_clauses(self):
        text = (self.folder / self.assert_same_results("devices.c")).read_text()
        self.assertRegex(text, r"update self\((\w+)\[0:\1_size\]\)")
        self.assertRegex(text, r"acc parallel loop copy\((\w+)\[0:\1_size\]\)")

    def test_data_clauses_on_a_device_with_its_own_memory(self):
        on_host = self.output_of("devices.c")
        expected = self.output_on_device("devices.c")
        if expected == on_host:
            self.skipTest("clang runs target regions on the host")
        self.assertEqual(self.output_on_device(self.translate("devices.c")), expected)

        held = "#pragma omp target data map(a)\n    implicit();"
        source = (self.folder / "devices.c").read_text().replace("    implicit();", held)
        self.compile(self.translate(self.write("held.c", source)), *OFFLOAD, compiler="clang")
        self.assertIn("a device already holds it", self.execute().stderr)

    def output_on_device(self, name):
        probe = ["clang", name, *OFFLOAD, "-o", "program"]
        if name == "devices.c" and subprocess.run(probe, cwd=self.folder).returncode != 0:
            self.skipTest("clang cannot offload to the host's processor")
        return self.output_of(name, *OFFLOAD, compiler="clang")


class LayoutTest(TranslatorTest):
    def copies(self, blocks, *flags):
        translated = self.translate(self.write("spy.c", SPY.replace("BLOCKS", "\n" + blocks)))
        lines = self.output_of(translated, "-Wl,--wrap=free", *flags).splitlines()
        return [[int(word) for word in line.split()] for line in lines]

    def test_a_rule_lists_the_original_dimensions_in_their_new_order(self):
        orders = list(itertools.permutations((1, 2, 3)))
        clauses = ["transpose(cube[0:2][0:3][0:4]", "redim-transpose(flat[0:24]::[2,3,4]"]
        clauses += ["expand(quads[0:2][0:3]"]
        cases = list(itertools.product(clauses, orders))
        blocks = "".join(f"#pragma acc transform {c}::{list(o)})\n{{}}\n" for c, o in cases)
        self.assertEqual(self.copies(blocks), [in_order(order) for _, order in cases])

    def test_auto_takes_its_order_from_a_macro(self):
        blocks = "#pragma acc transform transpose(cube[0:2][0:3][0:4]::auto)\n{}\n"
        blocks += "#pragma acc transform expand(quads[0:2][0:3],[auto(Q)])\n{}\n"
        self.assertEqual(self.copies(blocks), [in_order((1, 2, 3))] * 2)
        self.assertEqual(
            self.copies(blocks, "-Dlayout_cube=231", "-DQ=312"),
            [in_order((2, 3, 1)), in_order((3, 1, 2))],
        )
        for wrong in ("122", "1234", "12"):
            command = ["gcc", "-fsyntax-only", f"-DQ={wrong}", "translated.c"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
            self.assertIn("Q must have each digit from 1 to 3 once", done.stderr)

    def test_only_what_may_be_written_is_copied_back(self):
        source = """
            #include <stdio.h>
            #include <sys/mman.h>
            int main(void) {
                double (*a)[512] = mmap(0, 3 * 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                double sum = 1;
            #pragma acc transform transpose(a[0:3][0:512]::[2,1])
            #pragma acc data copy(a[0:3][0:512])
                for (int j = 0; j < 512; ++j) sum += a[2][j];
                mprotect(a[1], 4096, PROT_READ | PROT_WRITE);
            #pragma acc transform transpose(a[0:3][0:512]::[2,1])
                for (int j = 0; j < 512; ++j) a[1][j] = a[0][j] + j;
                printf("%g %g", sum, a[1][7]);
            }"""
        self.assertEqual(self.output_of(self.translate(self.write("a.c", source))), "1 7")


class TextTest(TranslatorTest):
    def test_the_rest_of_the_file_stays_byte_for_byte(self):
        for mark, ending in ((b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r")):
            before = b"/* caf\xe9 */\t \n\x0c\n".replace(b"\n", ending)
            body = SMALL.replace("::", "\\\n::").encode().replace(b"\n", ending) + b"// no newline"
            source = mark + before + body
            text = (self.folder / self.translate(self.write("a.c", source))).read_bytes()
            self.assertTrue(text.startswith(mark + b"/* Written by"))
            self.assertIn(b'#line 1 "a.c"\n' + before + body.split(b"#pragma")[0], text)
            self.assertTrue(text.endswith(body.split(b"    }")[1]))
            self.compile("translated.c")
            self.assertEqual(self.execute().returncode, 0)

    def test_compiler_messages_point_at_the_users_lines(self):
        source = """int f(void) { int before; return 0; }
            double a[4][5];
            void g(void) {
            #pragma acc transform \\
                transpose(a[0:4][0:5]::[2,1])
            #pragma acc data copy(a[0:4] \\
                                   [0:5])
                {   a[1]
                     [2] = 3;
                    int within;
                }   int beside;
                int after;
            }"""
        messages = self.compile(self.translate(self.write("my file.c", source)), "-c", "-Wall")
        found = re.findall(r"my file\.c:(\d+):\d+: warning: unused variable .(\w+)", messages)
        self.assertEqual(
            {name: int(line) for line, name in found},
            {"before": 1, "within": 10, "beside": 11, "after": 12},
        )

    def test_a_file_without_the_directive_is_unchanged(self):
        source = '// #pragma acc transform x\nchar *s = "#pragma acc transform";\n'
        done = self.command("transform", self.write("a.c", source))
        self.assertEqual(done.stdout, source)
        self.assertIn("has no #pragma acc transform", done.stderr)

    def test_options_reach_the_parser(self):
        (self.folder / "include").mkdir()
        self.write("include/sizes.h", "#define M 5\n")
        source = '#include "sizes.h"\n#ifdef ON\n' + SMALL.replace("5", "M") + "#endif\n"
        self.write("a.c", source)
        self.assertIn("a.c:1:10", self.command("transform", "a.c", code=2).stderr)
        skipped = self.command("transform", "a.c", "-I", "include")
        self.assertEqual(skipped.stdout, source)
        self.assertIn("a.c:5:1: #if skips this directive", skipped.stderr)
        self.assertNotIn("transpose", self.command("transform", "a.c", "-Iinclude", "-DON").stdout)

    def test_the_input_is_never_overwritten(self):
        self.command("transform", self.write("a.c", SMALL), "-o", "./a.c", code=2)
        self.assertEqual((self.folder / "a.c").read_text(), SMALL)

    def test_a_header_is_never_overwritten(self):
        self.write("sizes.h", "#define M 5\n")
        self.write("a.c", '#include "sizes.h"\n' + SMALL.replace("5", "M"))
        done = self.command("transform", "a.c", "-o", self.folder / "sizes.h", code=2)
        self.assertIn("a file that a.c includes", done.stderr)
        self.assertEqual((self.folder / "sizes.h").read_text(), "#define M 5\n")

    def test_without_the_translator_it_says_what_to_install(self):
        alone = shutil.copy(BINARY, self.folder)
        command = [alone, "transform", self.write("a.c", SMALL)]
        done = subprocess.run(command, cwd=self.folder, env={}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("install libclang-dev", done.stderr)


class RunTimeChecksTest(TranslatorTest):
    def test_what_only_the_running_program_knows_leaves_the_original_layout(self):
        library = """
            void f(int rows, int columns, int cut, int row, double (*a)[4], double *b, double *c) {
            #pragma acc transform transpose(a[0:rows][0:columns]::[2,1]) redim(c[0:6]::[2,cut])
                a[row][1] = b[0] + c[5];
            }"""
        caller = """
            #include <stdlib.h>
            void f(int, int, int, int, double (*)[4], double *, double *);
            double a[4][4], c[6];
            int main(int count, char **v) {
            #pragma omp parallel num_threads(atoi(v[5]))
                f(2, atoi(v[1]), atoi(v[2]), atoi(v[3]), a, a[atoi(v[4])], c);
            }"""
        translated = self.translate(self.write("f.c", library), "--check-bounds")
        self.compile(translated, self.write("main.c", caller), "-fopenmp")
        self.assertEqual(self.execute(*"43121").returncode, 0)
        for arguments, reason in {
            "53121": "a: the section is outside dimension 2",
            "42121": "c: the new lengths do not multiply",
            "43111": "a: b points into it",
            "43122": "a: other threads may be using it",
        }.items():
            done = self.execute(*arguments)
            self.assertEqual(done.returncode, 0)
            self.assertEqual(done.stderr.count(f"f.c:3:13: cannot transform {reason}"), 1)
        done = self.execute(*"43221")
        self.assertIn(-done.returncode, (signal.SIGILL, signal.SIGTRAP))
        self.assertIn("f.c:4: a subscript of a leaves its section", done.stderr)

        # Two copies of a block would each have a variable of their own.
        counting = library.replace("a[row]", "{ static int calls; ++calls; a[row]")
        self.write("f.c", counting.replace("c[5];", "c[5]; }"))
        self.compile(self.translate("f.c"), "main.c", "-fopenmp")
        self.assertEqual(self.execute(*"43121").returncode, 0)
        done = self.execute(*"43111")
        self.assertEqual(done.returncode, -signal.SIGABRT)
        self.assertIn("f.c:3:13: cannot transform a: b points into it", done.stderr)


if __name__ == "__main__":
    unittest.main()
