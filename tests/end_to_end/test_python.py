"""`tune`, `run`, `best` and `matrix` of the Python package."""

import json
import os
import pty
import signal
import subprocess

from harness import PATIENCE_S, Server
from python_scripts import ScriptTest

SCALE = '''
source = """
#include <unistd.h>
void scale(float* out, const float* x, int n, float factor) {
    for (int i = 0; i < n; ++i) out[i] = factor * x[i] + (MODE == 1 ? 0.01f : MODE == 2);
    if (MODE == 3) *(volatile int*)0 = 0;
    if (MODE >= 10) usleep(MODE * 100);
}
"""
x = np.random.default_rng(0).random(5000, dtype=np.float32) + 1
out = np.zeros_like(x)
arguments = [out, x, x.size, 2]
answer = [2 * x, None, None, None]

def tune(modes, **options):
    return crosstune.tune(source, "scale", x.size, arguments, {"MODE": modes}, **options)
'''


class Tuning(ScriptTest):
    def test_arrays_are_verified_and_the_saved_folder_is_the_same_version(self):
        found, best, gain, kernel, stored, untouched = self.script(
            SCALE,
            """
            result = tune([30, 0, 1, 3], answer=answer)
            x += 1  # What was tuned with is saved.
            result.save("saved")
            show(statuses(result, "MODE"), result.best, result.gain, result.kernel,
                 crosstune.best("scale")["settings"], not out.any())
            """,
        )
        self.assertEqual(found, {"30": "ok", "0": "ok", "1": "wrong_result", "3": "crash"})
        self.assertEqual([best, stored, untouched], [{"MODE": 0}, {"MODE": 0}, True])
        self.assertGreater(gain, 2)
        for array in (self.folder / ".cache/crosstune/arrays").iterdir():
            array.unlink()
        again = self.json("sweep", "./saved")
        self.assertEqual(f"scale@{again['version']}", kernel)
        self.assertEqual(again["results"][0]["reused"], 4)
        self.assertEqual(self.script('show(crosstune.tune("saved").best)'), [best])

        array = next((self.folder / "saved").glob("sha256-*"))
        array.write_bytes(array.read_bytes()[:-1] + b"\0")
        self.assertIn("another SHA-256", self.command("sweep", "./saved", code=2).stderr)
        array.unlink()
        self.db = self.folder / "other.db"
        done = self.command("sweep", "./saved", "--db", self.db, code=1)
        self.assertIn(f"the array {array.name} is neither", done.stdout + done.stderr)

    def test_functions_as_the_answer_the_check_a_constraint_and_a_metric(self):
        (self.folder / "limits.py").write_text("def largest(x):\n    return abs(x).max()\n")
        found, metrics, written = self.script(
            SCALE,
            """
            from limits import largest

            def within(bound):
                return lambda got, expected: largest(got - expected) < bound

            def in_place(out, x, n, factor):
                out[:] = factor * x

            result = tune(range(4), answer=lambda out, x, n, factor: factor * x, check=within(0.1),
                          constraints=[lambda p: p["MODE"] != 3, lambda MODE: MODE < 4],
                          metrics={"rate": lambda size_x, time_ns: size_x / time_ns,
                                   "twice": lambda p: 2 * p["rate"]})
            first = next(one for one in result.measurements if one["status"] == "ok")
            show(statuses(result, "MODE"), first["metrics"]["twice"] * first["time_ns"],
                 statuses(tune([0, 1], answer=in_place), "MODE"))
            """,
        )
        self.assertEqual(found, {"0": "ok", "1": "ok", "2": "wrong_result"})
        self.assertAlmostEqual(metrics, 10000)
        self.assertEqual(written, {"0": "ok", "1": "wrong_result"})

    def test_a_constraint_has_the_same_space_as_a_function_and_as_an_expression(self):
        parameters = {"a": list(range(1, 300)), "b": [1, 2.5, 4], "c": ["x", "y'"]}
        expression, count = self.script(
            f"""
            import itertools
            from crosstune.kernels.expressions import constraint_of
            parameters = {parameters}
            holds = lambda p: p["a"] * p["b"] % 7 < 3 and (p["a"] > 100 or p["c"] == "y'")
            space = [dict(zip(parameters, one)) for one in itertools.product(*parameters.values())]
            show(constraint_of(holds, parameters, "here"), sum(map(holds, space)))
            """
        )
        space = self.folder / "space.json"
        space.write_text(json.dumps({"parameters": parameters, "constraints": [expression]}))
        self.assertEqual(self.json("space", space)["valid"], count)

    def test_run_takes_dlpack_strides_structs_and_complex_numbers(self):
        scaled, moved, turned, untouched = self.script(
            SCALE,
            '''
            class Foreign:
                def __dlpack__(self, **options):
                    return x[::2].__dlpack__(**options)

                def __dlpack_device__(self):
                    return x.__dlpack_device__()

            got = crosstune.run(source, "scale", None, [out[::2], Foreign(), 2500, 3], {"MODE": 0})
            body = np.dtype([("id", "i1"), ("at", "f8", 2)], align=True)
            bodies, step = np.ones(3, body), np.array((2, [0.5, 4]), body)[()]
            after = crosstune.run("""
                #include <complex>
                struct Body { signed char id; double at[2]; };
                void move(Body* b, Body step, std::complex<double>* z) {
                    b[1].id += step.id, b[1].at[1] += step.at[1], z[0] *= z[1];
                }""", "move", None, [bodies, step, np.array([2, 1j])])
            show((got[0] == 3 * x[::2]).all(), [after[0]["id"], after[0]["at"][1]],
                 after[2][0].imag, not out.any() and (bodies["id"] == 1).all())
            ''',
        )
        self.assertEqual([scaled, turned, untouched], [True, 2, True])
        self.assertEqual(moved, [[1, 3, 1], [1, 5]])

    def test_refused_input_names_its_place(self):
        faults = self.script(
            SCALE,
            """
            class Limit:
                value = 1
            limit = Limit()
            show(fault(tune, [0], answer=answer[:2]),
                 fault(tune, [0], answer=[x[:5], None, None, None]),
                 fault(tune, [0], constraints="TILE > 1"),
                 fault(tune, [0], constraints=lambda p: p["TILE"]),
                 fault(tune, [0], chek=None),
                 fault(tune, 4),
                 fault(tune, [0], check=lambda got, expected: limit.value),
                 fault(crosstune.tune, source, "scale", 1, [out, "x", 1, 2], {}),
                 fault(crosstune.tune, source, "scale", 1, [out, x, 2**40, 2], {}),
                 fault(crosstune.tune, source, "scale", 1, [out, x.astype("f8"), 1, 2], {}),
                 fault(crosstune.tune, "scale.cpp", "scale"),
                 fault(tune, [2], answer=answer),
                 fault(crosstune.run, source, "scale", 1, arguments, {"MODE": 3}))
            """,
        )
        expected = [
            "InputError: answer: give an item for each of the 4 arguments",
            r"InputError: answer\[0\]: it has the shape \(5,\), not \(5000,\)",
            r'InputError: kernel.json: constraints\[0\]: unknown name "TILE"',
            r"InputError: constraints\[0\]: .*KeyError\('TILE'\)",
            'InputError: kernel.json: .*"chek"',
            "InputError: parameters: MODE: give a list",
            'InputError: check: "limit" needs a class or function of the main script',
            r"InputError: arguments\[1\]: a str is no array",
            r"InputError: arguments\[2\]: 1099511627776 does not fit the type int32",
            "InputError: kernel.json: arguments: .*does not fit parameter 2",
            "InputError: source: cannot read scale.cpp",
            "Error: no best on one: wrong_result",
            "Error: the default variant failed: .*signal 11",
        ]
        self.assertEqual(len(faults), len(expected))
        for fault, pattern in zip(faults, expected):
            self.assertRegex(fault, "^" + pattern)

    def test_an_array_larger_than_a_kernel_may_be_stays_out_of_the_database(self):
        (found,) = self.script(
            """
            large = np.zeros(520 << 20, np.uint8)
            large[-1] = 7
            source = "void last(int* out, const unsigned char* x, long n) { out[0] = x[n - P]; }"
            given = (source, "last", None, [np.zeros(1, "i4"), large, large.size], {"P": [1, 2]})
            answer = [np.array([7]), None, None]
            refusal = fault(crosstune.tune, *given, answer=answer, server="http://127.0.0.1:1")
            assert "CROSSTUNE_ARRAYS" in refusal, refusal
            show(statuses(crosstune.tune(*given, answer=answer), "P"))
            """
        )
        self.assertEqual(found, {"1": "ok", "2": "wrong_result"})
        self.assertLess(self.db.stat().st_size, 2 << 20)

    def test_on_a_server_the_arrays_travel_and_the_platforms_meet(self):
        self.configure({"name": "one"}, {"name": "two", "flags": ["-O1"]})
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        self.env["XDG_CACHE_HOME"] = str(self.folder / "not the agent's")
        bests, platforms, efficiency = self.script(
            SCALE,
            """
            result = tune([30, 0], answer=answer, server=crosstune.Server())
            matrix = crosstune.matrix("scale")
            assert matrix.report == result.matrix().report
            show(result.bests, matrix.platforms, matrix.efficiency)
            """,
        )
        self.assertEqual(bests, {"one": {"MODE": 0}, "two": {"MODE": 0}})
        self.assertEqual([platforms, efficiency], [["one", "two"], [[1, 1], [1, 1]]])

    def test_progress_shows_and_ctrl_c_keeps_what_was_measured(self):
        command = self.write_script(
            SCALE,
            """
            try:
                tune(range(1000, 1100), answer=answer)
            except KeyboardInterrupt:
                show("stopped")
            """,
        )
        ours, theirs = pty.openpty()
        with open(ours, "rb", 0) as terminal, subprocess.Popen(
            command, env=self.env, cwd=self.folder, stdout=subprocess.PIPE, stderr=theirs
        ) as process:
            self.addCleanup(process.kill)
            os.close(theirs)
            shown = b""
            while b"best so far" not in shown:
                shown += terminal.read(4096)
            self.wait_for(self.raced)
            # A notebook signals only its own process.
            process.send_signal(signal.SIGINT)
            self.assertEqual(json.loads(process.communicate(timeout=PATIENCE_S)[0]), ["stopped"])
        self.assertIn(b"\r[0/1] one: searching", shown)
        self.assertEqual(self.json("status")["sweeps"][0]["state"], "cancelled")
        self.assertLess(self.raced(), 100)
        self.assertEqual(self.descendants(), {})

    def test_pandas_has_a_column_for_each_setting_and_metric(self):
        self.use_python("pandas")
        (rows,) = self.script(
            SCALE,
            """
            table = tune([0, 2], answer=answer, metrics={"one": lambda p: 1}).to_pandas()
            show(table[["MODE", "status", "one"]].fillna(0).sort_values("MODE").values)
            """,
        )
        self.assertEqual(rows, [[0, "ok", 1], [2, "wrong_result", 0]])
