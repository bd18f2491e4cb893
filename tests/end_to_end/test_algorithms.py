"""The algorithms under each back end's own compiler. tests/algorithms has the test program."""

import json
import os
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import sanitizers
from harness import BINARY, PATIENCE_S

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "examples/hits/hits.cpp"
FLAGS = ["-std=c++20", f"-I{ROOT}/kernels/include"]
OFFLOAD = ["-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu"]

SPY = r"""
#include <stdio.h>
int omp_get_initial_device(void);
int __real_omp_target_memcpy(void*, void*, size_t, size_t, size_t, int, int);
int __wrap_omp_target_memcpy(void* a, void* b, size_t bytes, size_t c, size_t d, int to, int from) {
    const char* way = to == from ? "within" : to == omp_get_initial_device() ? "down" : "up";
    fprintf(stderr, "%s:%zu\n", way, bytes);
    return __real_omp_target_memcpy(a, b, bytes, c, d, to, from);
}
"""
PROFILED = r"""
#include <crosstune/algorithms.hpp>
#include <cstdio>
namespace ct = crosstune;
std::vector<long> x{0, 1, 2, 3};
long passes;
void grow() { ct::mmap(x, [](long& v) { if (v++ == 0) ++passes; }); }
void square() { ct::map_into(x, x, [](long v) { return v * v; }, "named"); }
void shift() { ct::launch(4, x, [](long i, auto v) { v[i] += i; }, ct::launch_settings{}); }
long total() { return ct::chain().filter([](long v) { return v > 2; }).reduce(ct::sum{}).run(x); }
int main() {
    const long sum = (grow(), square(), shift(), total());
    std::fprintf(stderr, "sum %ld, passes %ld", sum, passes);
}
"""
CONVERTING = """
#include <crosstune/host/convert.hpp>
#include <crosstune/layouts.hpp>
#include <cstdlib>
namespace ct = crosstune;
int data[64];
int main(int, char** given) {
    const auto from = map_layout(ct::layouts::aos(2), {2, std::atoi(given[1])}, 4);
    const auto to = map_layout(ct::layouts::aosoa(2, std::atoi(given[2])), {2, 8}, 4);
    ct::convert_part<4>(data, from, data + std::atoi(given[3]), to, 0, 1);
}
"""
PRELUDE = """#include <crosstune/algorithms.hpp>
#include <list>
namespace ct = crosstune;
std::vector<double> x, y;
const std::vector<double> fixed;
double twice(double v) { return 2 * v; }
struct Misspelt { double mapp(double v) const { return v; } };
struct WrongFilter { double map(double v) const; template <class T> bool filter(T, T) const; };
"""
# Each mistake, and words of the first error that it must give.
MISTAKES = {
    "ct::map(x, [](double a, double b) { return a + b; })": "one element of each collection",
    "ct::map(x, [](double& a) { return a++; })": "only mmap may change",
    "ct::map(x, [n = 0](double) mutable { return n++; })": "must be const",
    "ct::map(x, [](double) {})": "to work in place, use mmap",
    "ct::map(x, [table = y](double) { return table[0]; })": "pass vectors and buffers as context",
    "ct::map(x, &twice)": "give a lambda or an object",
    "ct::map_into(fixed, x, [](double a) { return a; })": "an output that is not const",
    "ct::mmap(x, [](double a) { a *= 2; })": "first parameter as T&",
    "ct::mmap(fixed, [](auto& a) { a *= 2; })": "that cannot be const",
    "ct::filter(x, [](double a) { return a; })": "must return bool",
    "ct::reduce(x, [](double a, double b) { return a * b; })": "needs its operation's identity",
    "ct::reduce(x, ct::operation([](double a) { return a; }, 0))": "take two terms",
    "ct::reduce(ct::over(x, y), ct::sum{})": "for more, use map_reduce",
    "ct::run(x, Misspelt{})": "one member function called map",
    "ct::run(x, WrongFilter{})": "one element of each collection",
    "ct::launch(3, x, [](double) {})": "a slice of each collection",
    'ct::chain().map(Misspelt{}, "text")': "not a pointer or a C array",
    "ct::chain().reduce(ct::sum{}).map(Misspelt{})": "the last step of a chain",
    "ct::over(x, x, x, x, x, x)": "one to five collections",
    "ct::over(x).with(std::list<int>{})": "context must be plain data",
    "ct::over(std::vector<std::string>{})": "elements must be plain data",
    "ct::over(x, 2.0)": "values that all elements share",
}


def path_of(backend):
    return Path(BINARY).parent / f"tests/algorithms/algorithms_{backend}_tests"


def run(*command, **variables):
    environment = {**os.environ, "KMP_WARNINGS": "0", "LC_ALL": "C", **variables}
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE_S
    )


def device_code(program, machine):
    """The flags and the bytes up to the section table, of each such ELF file in a program."""
    data = program.read_bytes()
    starts = [found.start() for found in re.finditer(b"\x7fELF\x02", data)]
    return [
        (
            struct.unpack_from("<I", data, at + 48)[0],
            data[at : at + struct.unpack_from("<Q", data, at + 40)[0]],
        )
        for at in starts
        if struct.unpack_from("<H", data, at + 18)[0] == machine
    ]


class AlgorithmsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="crosstune-test-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def program(self, backend):
        path = path_of(backend)
        if not path.exists():
            self.skipTest(f"the build found no compiler for {backend}")
        return path

    def succeed(self, *command, **variables):
        done = run(*command, **variables)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def pass_all_cases(self, program, **variables):
        """doctest succeeds with no case too."""
        self.assertRegex(self.succeed(program, **variables).stdout, r"assertions: +[1-9]")


class OffloadTest(AlgorithmsTest):
    """On Clang's x86-64 device, which has memory of its own."""

    def test_the_algorithms_give_right_answers(self):
        self.pass_all_cases(self.program("openmp_target"), OMP_TARGET_OFFLOAD="MANDATORY")

    def test_the_runtime_copies_only_a_chains_input_count_and_result(self):
        self.program("openmp_target")
        form, program = "-DCROSSTUNE_TARGET_FORM=CROSSTUNE_FORM_COMBINED", self.folder / "hits"
        (self.folder / "spy.c").write_text(SPY)
        self.succeed("cc", "-c", self.folder / "spy.c", "-o", self.folder / "spy.o")
        spy = [self.folder / "spy.o", "-Wl,--wrap=omp_target_memcpy"]
        self.succeed("clang++", *FLAGS, *OFFLOAD, form, EXAMPLE, *spy, "-o", program)
        done = self.succeed(program, OMP_TARGET_OFFLOAD="MANDATORY")
        energies = [[1, 1.25, 0.75, 1.5][i % 4] * (i * 37 % 101) for i in range(100_000)]
        self.assertIn(f": {sum(e - 100 for e in energies if e > 100):.2f}\n", done.stdout)
        self.assertIn("openmp_target: 800032 bytes uploaded, 16 downloaded", done.stdout)
        self.assertEqual(sorted(done.stderr.split()), ["down:8", "down:8", "up:32", "up:800000"])


class GpuCompilerTest(AlgorithmsTest):
    def check(self, backend, machine, is_wanted):
        program = self.program(backend)
        code = b"".join(code for flags, code in device_code(program, machine) if is_wanted(flags))
        for body in (b"over_grid", b"total_of_part", b"pack_part", b"place_part"):
            self.assertTrue(re.search(rb"run_parts\w+" + body, code), body)
        # With the devices hidden, every node must give the same refusal. RealGpuTest runs the code.
        hidden = {f"{runtime}_VISIBLE_DEVICES": "-1" for runtime in ("CUDA", "HIP")}
        done = run(program, "--test-case=a reduction starts*", **hidden)
        self.assertEqual(done.returncode, 1, done.stdout + done.stderr)
        self.assertRegex(done.stdout, rf"crosstune: {backend} could not allocate \d+ bytes: \w")

    def test_nvcc_gives_sm_90_code_that_says_so_when_there_is_no_device(self):
        self.check("cuda", 190, lambda flags: 90 in (flags & 0xFF, flags >> 8 & 0xFF))

    def test_hipcc_gives_gfx90a_code_that_says_so_when_there_is_no_device(self):
        self.check("hip", 224, lambda flags: flags & 0xFF == 0x3F)

    @unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
    def test_nvcc_refuses_a_function_that_is_not_marked(self):
        source = self.folder / "unmarked.cu"
        source.write_text(
            PRELUDE + "struct A { int map(double) const; }; auto z = ct::map(x, A{});"
        )
        done = run("nvcc", *FLAGS, "-ptx", source, "-o", self.folder / "unmarked.ptx")
        self.assertIn("error: calling a __host__ function", done.stderr)


class ProfiledTest(AlgorithmsTest):
    def test_each_call_is_one_launch_and_runs_once_unless_replay_is_asked_for(self):
        library = Path(BINARY).parent / "libcrosstune_profiler.so"
        if not library.exists():
            self.skipTest("the profiler is not built")
        source, program, metrics = (self.folder / name for name in ("a.cpp", "a", "metrics"))
        source.write_text(PROFILED)
        metrics.write_text("page_faults\ntask_clock\n")
        self.succeed("g++", *FLAGS, *sanitizers.FLAGS, "-fopenmp", source, "-ldl", "-o", program)
        variables = {
            "CROSSTUNE_PROFILE": "1",
            "CROSSTUNE_PROFILE_LIBRARY": str(library),
            "CROSSTUNE_PROFILE_METRICS": str(metrics),
            "CROSSTUNE_PROFILE_PER_PASS": "1",
        }
        done = self.succeed(program, **variables)
        self.assertTrue(done.stderr.endswith(f"sum {5 + 11 + 19}, passes 1"), done.stderr)
        launches = json.loads(done.stdout)
        counts = {name: len(each) for name, each in launches.items()}
        self.assertEqual(counts, {"grow": 1, "square": 1, "shift": 1, "total": 2})
        # Each step of a chain takes its own turns.
        self.assertEqual([one["Metrics"]["task_clock"] for one in launches["total"]], [None, None])

        done = self.succeed(program, **variables, CROSSTUNE_PROFILE_REPLAY="declared")
        self.assertEqual(done.stderr, f"sum {5 + 11 + 19}, passes 3")
        self.assertNotIn("null", done.stdout)


class ConversionTest(AlgorithmsTest):
    def test_mappings_that_do_not_fit_stop_the_program(self):
        source, program = self.folder / "a.cpp", self.folder / "a"
        source.write_text(CONVERTING)
        self.succeed("g++", *FLAGS, source, "-o", program)
        self.succeed(program, "8", "4", "32")
        for arguments, words in {
            ("9", "4", "32"): "different extents",
            ("8", "3", "32"): "not a power of two",
            ("8", "4", "8"): "arrays that do not overlap",
        }.items():
            done = run(program, *arguments)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(words, done.stderr)


class MistakeTest(AlgorithmsTest):
    def first_errors(self, compiler, place_comes_first):
        """For each mistake. They share one compile, and each has a line of its own."""
        source = self.folder / "mistakes.cpp"
        lines = [f"void f{n}() {{ (void){code}; }}\n" for n, code in enumerate(MISTAKES)]
        source.write_text(PRELUDE + "#line 1000\n" + "".join(lines))
        limit = "-fmax-errors=0" if place_comes_first else "-ferror-limit=0"
        output = run(compiler, *FLAGS, "-fsyntax-only", limit, source).stderr
        found, waiting, place = {}, [], None
        for line in output.splitlines():
            if ": error: " in line:
                waiting.append(line)
            if named := re.match(r"\S*mistakes\.cpp:(1\d\d\d):\d+: ", line):
                place = int(named[1]) - 1000
            if waiting and (named or place_comes_first):
                found.setdefault(place, waiting[0])
                waiting = []
        return [found.get(n, "it compiled") for n in range(len(MISTAKES))]

    def check(self, compiler, place_comes_first):
        if not shutil.which(compiler):
            self.skipTest(f"needs {compiler}")
        errors = self.first_errors(compiler, place_comes_first)
        for (code, words), error in zip(MISTAKES.items(), errors):
            with self.subTest(code):
                self.assertRegex(error, "crosstune: .*" + re.escape(words))

    def test_gcc_names_the_mistake_in_its_first_error(self):
        self.check("g++", place_comes_first=True)

    def test_clang_names_the_mistake_in_its_first_error(self):
        self.check("clang++", place_comes_first=False)


@unittest.skipUnless(os.environ.get("REAL_GPU"), "needs a GPU: scripts/gpu-check runs it")
class RealGpuTest(AlgorithmsTest):
    def test_the_algorithms_give_right_answers(self):
        program = path_of(os.environ["REAL_GPU"])
        self.assertTrue(program.exists(), "run gpu-check --pack where nvcc or hipcc is installed")
        self.pass_all_cases(program)


if __name__ == "__main__":
    unittest.main()
