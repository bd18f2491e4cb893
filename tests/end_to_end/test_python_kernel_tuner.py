"""Scripts that were written for Kernel Tuner. bench/kernel_tuner_examples.py runs its own."""

import json

from python_scripts import ScriptTest

START = """
import os
from crosstune.kernel_tuner import run_kernel, tune_kernel
x = np.arange(4096, dtype=np.float32)
out, n = np.zeros_like(x), np.int32(x.size)

def values(results, *names):
    return [[one[name] for name in names] for one in results]
"""

SUMS = '''
source = """
__kernel void sums(__global float* out, __global float* x, int n) {
    if (get_local_id(0) > 0) return;
    float sum = 0;
    #pragma unroll loop_unroll_factor
    for (int i = get_group_id(0) + (groups == 3); i < n; i += groups) sum += x[i];
    out[get_group_id(0)] = sum;
}"""
'''


class HostCode(ScriptTest):
    def test_results_have_the_valid_variants_in_order_with_their_metrics(self):
        found, failed, ratio, best, t4 = self.script(
            START,
            '''
            from crosstune.kernel_tuner.file_utils import store_output_file
            source = """
            typedef float pair __attribute__((vector_size(8)));
            extern "C" float twice(pair* out, pair* x, int n) {
                for (int i = 0; i < n / 2; ++i) out[i] = x[i] * (float)factor, x[i] = -1 * out[i];
                return 0;
            }"""
            parameters = {"factor": [3, 2], "unused": ["b", "a", "c"]}
            with warnings.catch_warnings(record=True) as warned:
                results, env = tune_kernel(
                    "twice", source, 1, [out, x, n], parameters, answer=[2 * x, None, None],
                    restrictions=lambda p: p["unused"] != "c", objective="rank",
                    objective_higher_is_better=True,
                    metrics={"s": "time / 1e3", "rank": lambda p: ord(p["unused"])})
            assert "2 variants are wrong" in str(warned[-1].message)
            store_output_file("results", results, parameters)
            show(values(results, "factor", "unused"), values(env["failed"], "factor", "status"),
                 results[0]["time"] / results[0]["s"], env["best_config"]["unused"], "results.json")
            ''',
        )
        self.assertEqual(found, [[2, "b"], [2, "a"]])
        self.assertEqual(failed, [[3, "wrong_result"]] * 2)
        self.assertEqual([round(ratio), best], [1000, "b"])
        self.assertEqual(self.json("import", t4, "--kernel=k", "--platform=p")["imported"], 2)

    def test_a_cache_file_is_continued_and_iterations_are_the_least_samples(self):
        fewest, wider, swept, refusal = self.script(
            START,
            """
            source = '''#include <unistd.h>
            #include <fcntl.h>
            float f(float* o) {
                static int log = wait == 9 ? open(LOG, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
                usleep(1000 * wait * wait);
                return o[0] = write(log, "x", 1);
            }'''.replace("LOG", json.dumps(os.path.abspath("calls")))

            def tune(waits, name="f"):
                given = (name, source, 1, [out], {"wait": waits})
                return tune_kernel(*given, iterations=30, cache="c")

            tune([1, 2, 9])
            fewest = os.path.getsize("calls")
            stored = json.load(open("c.json"))
            stored["cache"]["9"]["time"] = 0.5
            open("c.json", "w").write(json.dumps(stored)[:-2] + ",")
            results, env = tune([1, 2, 3, 9])
            show(fewest, [len(results), env["best_config"]["wait"]], tune([2, 9])[1]["kernel"],
                 fault(tune, [1], "g"))
            """,
        )
        self.assertGreaterEqual(fewest, 30)
        self.assertEqual([wider, swept], [[4, 9], None])
        self.assertIn("cache: c.json has the kernel_name 'f', not 'g'", refusal)
        self.assertEqual(self.json("import", "c.json", "--platform=p")["imported"], 4)

    def test_generated_code_and_defines(self):
        found, defined = self.script(
            START,
            """
            def generate(p):
                assert p["kind"] != "never"
                return " " * padding + "float f(float* o) { return o[0] = %d; }" % len(p["kind"])

            one = np.zeros(1, "f4")
            results, kinds = [], {"kind": ["a", "bb", "cc", "never"]}
            for padding in (0, 200_000):
                results += tune_kernel("f", generate, 1, [one], kinds, answer=[one + 2], lang="C",
                                       restrictions=["kind != 'never'"])[0]
            source = "float f(float* o) { int a = 1; o[0] = B + C + a; return 0; }"
            after = run_kernel("f", source, 1, [one], {"a": 10},
                               defines={"B": "a", "C": lambda p: 10 * p["a"]})
            show(values(results, "kind"), after[0])
            """,
        )
        self.assertEqual([found, defined], [[["bb"], ["cc"]] * 2, [111]])

    def test_a_fortran_function_and_regions_with_directives(self):
        self.need("gfortran")
        (self.folder / "fill.F90").write_text(
            "module m\ncontains\nfunction fill(a, n) result(t)\ninteger :: n\nreal :: a(n), t\n"
            "a = V\nt = 0\nend function\nend module\n"
        )
        filled, regions, warning = self.script(
            START,
            '''
            from crosstune.kernel_tuner.utils.directives import *
            filled = run_kernel("fill", "fill.F90", 1, [out, n], {"V": 5}, compiler="gfortran")
            cxx = """
            #define HALF (WHOLE / 2)
            #pragma tuner start twice a(double*:HALF,2) n(int:WHOLE)
            #pragma acc parallel loop vector_length(lanes)
            for (int i = 0; i < n; ++i) a[i] *= 2;
            #pragma tuner stop
            """
            fortran = """
            !$tuner start twice a(double*:WHOLE) n(int:WHOLE) i(int:0)
            !$acc parallel loop vector_length(lanes)
            do i = 1, n
              a(i) = 2 * a(i)
            end do
            !$tuner stop
            """
            regions = []
            for code, kind, compiler in ((cxx, Cxx, "nvc++"), (fortran, Fortran, "nvfortran")):
                sources, given = process_directives(Code(OpenACC(), kind()), code, {"WHOLE": 10})
                with warnings.catch_warnings(record=True) as warned:
                    after = run_kernel("twice", sources["twice"], 0, given["twice"], {"lanes": 32},
                                       compiler=compiler, compiler_options=["-fast", "-acc=gpu"])
                regions.append(after[0] / given["twice"][0])
            show(filled[0].sum(), regions, str(warned[0].message))
            ''',
        )
        self.assertEqual([filled, regions], [5 * 4096, [[2] * 10] * 2])
        self.assertRegex(warning, "compiler: .*nvfortran.* -O3 -fopenacc")

    def test_an_option_that_is_not_honoured_is_named(self):
        options = {
            "observers": ["meter"],
            "strategy": "pso",
            "strategy_options": {"popsize": 3},
            "simulation_mode": True,
            "texmem_args": {"t": 1},
            "cmem_args": {"c": 1},
            "compiler": "xlc",
            "objective": "energy",
            "parallel": 4,
            "device": 1,
            "lang": "Julia",
        }
        (faults,) = self.script(
            START,
            f"""
            given = ("f", "float f(float* o) {{ return o[0] = 1; }}", 1, [out], {{"a": [1]}})
            faults = {{k: fault(tune_kernel, *given, **{{k: v}}) for k, v in {options}.items()}}
            faults["accuracy"] = fault(__import__, "crosstune.kernel_tuner.accuracy")
            show(faults)
            """,
        )
        for name in [*options, "accuracy"]:
            self.assertRegex(faults[name], f"^Unsupported: {name}: ")


class DeviceCode(ScriptTest):
    def test_opencl_with_a_function_that_verifies_partial_sums(self):
        self.use_backend("opencl")
        checked, unchecked, kernel = self.script(
            START,
            SUMS,
            """
            def adds_up(answer, outputs, atol=None):
                return np.isclose(answer[0], outputs[0].sum(), atol=atol)

            given = ("sums", source, lambda p: p["groups"], [np.zeros(8, "f4"), x + 4096, n],
                     {"groups": [2, 3], "loop_unroll_factor": [0], "block_size_x": [4, 1 << 20]})
            checked, _ = tune_kernel(*given, grid_div_x=[], verify=adds_up,
                                     answer=[(x + 4096).sum(), None, None])
            unchecked, env = tune_kernel(*given, grid_div_x=[])
            show(values(checked, "groups", "block_size_x"),
                 values(unchecked, "groups", "block_size_x"), env["kernel"])
            """,
        )
        self.assertEqual([checked, unchecked], [[[2, 4]], [[2, 4], [3, 4]]])
        self.assertEqual(self.json("best", kernel, "--platform=one")["verified_by"], "none")

    def test_with_no_gpu_cuda_is_compiled_for_sm_90(self):
        self.command("init", "probe", "--language=cuda")
        if self.command("check", "./probe", "--arch=sm_90", "--variants=1", code=None).returncode:
            self.skipTest("NVRTC is not installed")
        compiled, broken = self.script(
            START,
            """
            source = '''__constant__ float w[2];
            __global__ void f(float* o) { o[blockIdx.x * block_size_x] = w[0] * SCALE; }'''
            given = ("f", source, n, [out], {"block_size_x": [32, 64]})
            show(fault(tune_kernel, *given, cmem_args={"w": x[:2]}, compiler_options=["-DSCALE=2"]),
                 fault(tune_kernel, *given))
            """,
        )
        self.assertIn("NoDevice: f: 2 of 2 sampled variants compiled for sm_90", compiled)
        self.assertRegex(json.dumps(broken), "f does not compile for sm_90: .*SCALE")
