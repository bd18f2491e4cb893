"""Sweeps with no server."""

import fcntl
import json
import os
import signal

from harness import ProductTest, scale_source

SLOW = "#include <unistd.h>\n" + scale_source("usleep(15000);")


class Resuming(ProductTest):
    def interrupt_and_resume(self, how, code):
        # Only the sweep that is interrupted needs to last.
        slow = self.folder / "slow"
        slow.touch()
        source = scale_source(f'if (access("{slow}", F_OK) == 0) usleep(15000);')
        kernel = self.write_kernel("#include <unistd.h>\n" + source, parameters={"P": "range(100)"})
        arguments = (kernel, "--budget", 30, "--seed", 5)
        sweep = self.start("sweep", *arguments)
        self.wait_for(self.raced)
        self.assertEqual(self.stop(sweep, how), code)
        self.wait_for(lambda: not self.descendants())
        slow.unlink()
        kept = self.raced()
        result = self.sweep(*arguments)
        self.assertEqual(result["counts"], {"ok": 30})
        self.assertGreaterEqual(result["reused"], kept)
        self.assertEqual((self.raced(), self.doubled()), (30, []))
        self.assertEqual([s["state"] for s in self.json("status")["sweeps"]], ["done", "cancelled"])

    def test_after_ctrl_c(self):
        self.interrupt_and_resume(signal.SIGINT, 130)

    def test_after_a_kill(self):
        self.interrupt_and_resume(signal.SIGKILL, -signal.SIGKILL)

    def test_a_new_value_runs_alone_and_an_edit_runs_all_again(self):
        self.sweep(self.write_kernel())
        wider = {"P": [1, 2, 3]}
        result = self.sweep(self.write_kernel(parameters=wider))
        self.assertEqual((result["reused"], self.raced()), (2, 3))
        result = self.sweep(self.write_kernel(scale_source("// edited\n"), parameters=wider))
        self.assertEqual((result["reused"], self.raced()), (0, 6))

    def test_a_best_that_is_no_longer_in_the_space_gives_way(self):
        source = "#include <unistd.h>\n" + scale_source("usleep(P * 3000);")
        for values in ([1, 2, 4], [2, 4], [1, 2, 4]):
            result = self.sweep(self.write_kernel(source, parameters={"P": values}))
            self.assertEqual(result["settings"], {"P": values[0]})
        self.assertEqual(self.raced(), 3)

    def test_a_time_budget_ends_the_search(self):
        kernel = self.write_kernel(SLOW, parameters={"P": "range(5000)"})
        result = self.sweep(kernel, "--budget", "1s")
        self.assertLess(result["counts"]["ok"], 200)
        self.assertIsNotNone(result["settings"])


class Sharing(ProductTest):
    def test_commands_share_a_file_and_measure_nothing_twice(self):
        first = self.write_kernel(folder="a", parameters={"P": "range(5)"})
        second = self.write_kernel(folder="b", name="other")
        sweeps = [self.start("sweep", kernel, "--json") for kernel in (first, first, second)]
        counts = [json.loads(self.finish(sweep))["results"][0]["counts"] for sweep in sweeps]
        self.assertEqual(counts, [{"ok": 5}, {"ok": 5}, {"ok": 2}])
        self.assertEqual(self.raced(), 7)

    def test_waiting_for_the_cores_counts_against_no_limit(self):
        kernel = self.write_kernel(timeout_s=1, compile_timeout_s=30)
        with open(self.folder / "crosstune-cores.lock", "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX, 4096)
            sweep = self.start("sweep", kernel, "--json", "--budget", "8s")
            self.wait_for(lambda: sweep.log().count("searching") >= 2)
            self.assertEqual(self.raced(), 0)
        self.assertEqual(json.loads(self.finish(sweep))["results"][0]["counts"], {"ok": 2})

    def test_the_affinity_is_respected(self):
        core = max(os.sched_getaffinity(0))
        pinned = ("taskset", "-c", str(core))
        source = "#include <omp.h>\n#include <sched.h>\n" + scale_source(
            f"if (omp_get_max_threads() != 1 || sched_getcpu() != {core}) return;"
        )
        self.assertEqual(self.sweep(self.write_kernel(source), prefix=pinned)["counts"], {"ok": 2})
        self.assertEqual(self.json("platforms", prefix=pinned)["platforms"][0]["cores"], 1)


class CrossApplication(ProductTest):
    def setUp(self):
        super().setUp()
        self.configure({"name": "a", "flags": ["-DHOME=1"]}, {"name": "b", "flags": ["-DHOME=2"]})

    def cells(self):
        return {(c["source"], c["destination"]): c for c in self.json("matrix", "scale")["cells"]}

    def test_a_move_costs_what_it_costs_and_a_failure_scores_0(self):
        source = "#include <unistd.h>\n" + scale_source(
            "if (HOME == 1 && P == 2) return; usleep(P == HOME ? 4000 : 16000);"
        )
        kernel = self.write_kernel(source)
        self.command("sweep", kernel, "--platform", "a")
        self.assertIn("failed", self.command("sweep", kernel, "--platform", "b").stdout)
        cells = self.cells()
        self.assertEqual(cells["a", "b"]["status"], "measured")
        self.assertLess(cells["a", "b"]["efficiency"], 0.8)
        self.assertEqual((cells["b", "a"]["status"], cells["b", "a"]["efficiency"]), ("failed", 0))
        self.assertEqual(self.json("matrix", "scale")["score"], cells["a", "b"]["efficiency"] / 2)

    def test_settings_that_win_elsewhere_become_the_best_there(self):
        kernel = self.write_kernel(
            "#include <unistd.h>\n" + scale_source("usleep(P == 2 ? 2000 : 9000);")
        )
        self.assertEqual(self.sweep(kernel, "--platform=a", "--budget=1")["settings"], {"P": 1})
        self.sweep(kernel, "--platform=b")
        self.assertEqual(self.json("best", "scale", "--platform=a")["settings"], {"P": 2})
        self.assertEqual([cell["efficiency"] for cell in self.cells().values()], [1, 1])
