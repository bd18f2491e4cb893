"""`language: python`, with NumPy alone and with Numba, Triton and JAX."""

import json

from gpu_cases import OnDouble
from python_scripts import ScriptTest

FAULTY = """
import ctypes, os, time

called = set()

def scale(out, x, n, MODE):
    if MODE == "compiles_slowly" and MODE not in called:
        time.sleep(1.5)
    if MODE == "raises":
        raise ValueError("no such tile")
    if MODE == "refuses":
        raise NotImplementedError
    if MODE == "segfaults":
        ctypes.string_at(0)
    if MODE == "hangs" and MODE in called:
        time.sleep(1000)
    if MODE == "writes_input":
        x[0] = 1
    if MODE == "overruns":
        ctypes.memset(out.ctypes.data + out.nbytes, 0, 8)
    called.add(MODE)
    if MODE == "returns":
        return 2 * x
    out[: n - (MODE == "unwritten")] = 2 * x[: n - (MODE == "unwritten")]

def scale_reference(out, x, n):
    out[:] = x + x
"""


class PythonKernelTest(ScriptTest):
    def write_python(self, source, **changes):
        keys = {"language": "python", "sources": "kernel.py", **changes}
        return self.write_kernel(files={"kernel.py": source}, **keys)


class Folders(PythonKernelTest):
    def test_each_fault_has_its_status_and_the_first_call_is_not_timed(self):
        expected = {
            "compiles_slowly": "ok",
            "returns": "ok",
            "raises": "crash",
            "refuses": "unsupported",
            "segfaults": "crash",
            "hangs": "timeout",
            "writes_input": "crash",
            "overruns": "wrong_result",
            "unwritten": "wrong_result",
        }
        kernel = self.write_python(FAULTY, parameters={"MODE": list(expected)}, timeout_s=1)
        result = self.sweep(kernel)
        self.assertEqual(self.statuses("MODE"), expected)
        messages = [failure["message"] for failure in result["failures"]]
        self.assertIn("kernel.py:10: ValueError: no such tile", messages)
        rows = json.loads(self.command("export", "scale", "--format=t4").stdout)["results"]
        self.assertLess(max(t for row in rows for t in row["times"]["runtimes"]), 1000)

    def test_one_worker_runs_every_variant(self):
        source = f"""
import os
def scale(out, x, n, P):
    out[:] = 2 * x
    open(f"{self.folder}/seen-{{os.getpid()}}-{{P}}", "w").close()
scale_reference = lambda out, x, n: 2 * x
"""
        self.sweep(self.write_python(source, parameters={"P": [1, 2, 3, 4]}))
        workers = [path.name.split("-")[1] for path in self.folder.glob("seen-*")]
        self.assertEqual(max(map(workers.count, workers)), 4)

    def test_compiled_code_can_have_a_reference_in_python_and_the_reverse(self):
        files = {"answer.py": "def twice(out, x, n):\n    out[:] = x + x\n"}
        source = "void scale(double* o, const double* x, int n) { while (n--) o[n] = P * x[n]; }"
        verify = {"reference": "twice", "source": "answer.py"}
        self.sweep(self.write_kernel(source, files, verify=verify))
        self.assertEqual(self.statuses("P"), {1: "wrong_result", 2: "ok"})
        verify = {"reference": "scale_reference", "source": "kernel.cpp"}
        source = "def scale(out, x, n, Q):\n    out[:] = Q * x\n"
        result = self.sweep(self.write_python(source, parameters={"Q": [2, 3]}, verify=verify))
        self.assertEqual(result["counts"], {"ok": 1, "wrong_result": 1})

    def test_what_cannot_work_is_said(self):
        def said(kernel, code):
            done = self.command("sweep", kernel, code=code)
            return done.stdout + done.stderr

        self.assertIn(
            "No module named 'absent'", said(self.write_python("import absent" + FAULTY), 1)
        )
        self.assertIn("there is no other in", said(self.write_python(FAULTY, entry="other"), 1))
        self.assertIn('"flags"', said(self.write_python(FAULTY, flags=["-O2"]), 2))
        self.assertIn("end in .py", said(self.write_python(FAULTY, sources="kernel.cpp"), 2))
        self.env["CROSSTUNE_PYTHON"] = "no-such-python"
        self.assertIn("no-such-python is not found", said(self.write_python(FAULTY), 1))

    def test_the_example_of_init_works(self):
        self.command("init", "example", "--language", "python")
        self.assertEqual(self.sweep("./example", "--problem=rows=99")["counts"], {"ok": 9})


class OnTheDriversDouble(OnDouble, PythonKernelTest):
    """Its device memory is the host's, so plain Python can stand in for a library's kernel."""

    def test_arrays_are_the_devices_and_events_time_the_call(self):
        self.use_double("cuda")
        source = """
import ctypes
def scale(out, x, n, P):
    out, x = ((ctypes.c_double * n).from_address(a.__cuda_array_interface__["data"][0])
              for a in (out, x))
    out[:] = [P * value for value in x]
scale_reference = lambda out, x, n: 2 * x
"""
        result = self.sweep(self.write_python(source, backends={"cuda": {}}))
        self.assertEqual([result["platform"], result["settings"]], ["gpu", {"P": 2}])
        self.assertEqual(self.statuses("P"), {1: "wrong_result", 2: "ok"})


class Libraries(ScriptTest):
    def test_numba_is_tuned_and_the_decorator_gives_the_best(self):
        self.use_python("numba")
        source = """
            import numba

            @numba.njit(parallel=True)
            def transpose_tiles(out, a, tile):
                rows, columns = a.shape
                for block in numba.prange((rows + tile - 1) // tile):
                    # The tile 48 is wrong at the edge, and 64 writes far outside its array.
                    for first in range(0, columns - (47 if tile == 48 else 0), tile):
                        for i in range(block * tile, min(rows, (block + 1) * tile)):
                            for j in range(first, min(columns, first + tile)):
                                out[j + (1 << 34 if tile == 64 else 0), i] = a[i, j]

            @crosstune.tuned("transpose", default={"tile": 1, "threads": 1})
            def transpose(out, a, tile, threads):
                numba.set_num_threads(min(threads, numba.config.NUMBA_NUM_THREADS))
                transpose_tiles(out, a, tile)

            a = np.random.default_rng(0).random((500, 700))
            out = np.zeros((700, 500))
            """
        found, best, untuned = self.script(
            source,
            """
            result = crosstune.tune(transpose, arguments=[out, a], answer=[a.T, None],
                                    parameters={"tile": [8, 32, 48, 64], "threads": [1, 2]},
                                    constraints="tile < 48 or threads == 2")
            result.export_settings("transpose.settings.json")
            show(sorted((*m["settings"].values(), m["status"]) for m in result.measurements),
                 result.best, transpose.settings())
            """,
        )
        self.assertEqual(
            sorted(found, key=lambda one: one[::-1]),
            [[2, 64, "crash"]]
            + [[threads, tile, "ok"] for tile in (8, 32) for threads in (1, 2)]
            + [[2, 48, "wrong_result"]],
        )
        self.assertEqual(untuned, {"tile": 1, "threads": 1})
        self.env.update(CROSSTUNE_SETTINGS=str(self.folder), CROSSTUNE_PLATFORM="one")
        used = "transpose(out, a); show(transpose.settings(), (out == a.T).all())"
        self.assertEqual(self.script(source, used), [best, True])

    def test_triton_is_checked_in_its_interpreter(self):
        self.use_python("triton", "torch")
        self.env["TRITON_INTERPRET"] = "1"
        found, decorated = self.script(
            """
            import torch, triton
            import triton.language as tl

            @triton.jit
            def add_blocks(out, x, y, n, BLOCK: tl.constexpr):
                at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
                inside = at < (n if BLOCK != 512 else n - 1)
                tl.store(out + at, tl.load(x + at, inside) + tl.load(y + at, inside), inside)

            def add(out, x, y, **settings):
                grid = (triton.cdiv(out.numel(), settings["BLOCK"]),)
                add_blocks[grid](out, x, y, out.numel(), **settings)

            x, y, out = torch.arange(1000.0), torch.ones(1000), torch.zeros(1000)
            result = crosstune.tune(add, arguments=[out, x, y], answer=[x + y, None, None],
                                    parameters={"BLOCK": [256, 512, 1024]}, arrays="torch")
            kernel = crosstune.tuned("add", default=result.best)(add_blocks)
            kernel[lambda meta: (triton.cdiv(1000, meta["BLOCK"]),)](out, x, y, 1000)
            show(statuses(result, "BLOCK"), torch.equal(out, x + y))
            """
        )
        self.assertEqual(found, {"256": "ok", "512": "wrong_result", "1024": "ok"})
        self.assertTrue(decorated)

    def test_jax_returns_its_outputs(self):
        self.use_python("jax")
        (found,) = self.script(
            """
            from functools import partial
            import jax, jax.numpy as jnp

            @partial(jax.jit, static_argnames="parts")
            def accumulate(total, x, parts):
                return total + x[: x.size // parts * parts].reshape(parts, -1).sum(1).sum()

            x = jnp.arange(1000.0)
            result = crosstune.tune(accumulate, arguments=[jnp.ones(1), x], arrays="jax",
                                    parameters={"parts": [1, 7, 10]}, answer=[x.sum() + 1, None])
            show(statuses(result, "parts"))
            """
        )
        self.assertEqual(found, {"1": "ok", "7": "wrong_result", "10": "ok"})
