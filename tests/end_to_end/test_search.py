"""`space`, `replay`, and sweeps that learn, share their work or follow an objective."""

import itertools
import json
import threading
import time
import unittest
from pathlib import Path

from harness import ProductTest, Server, scale_source

SHARED = Path(__file__).resolve().parents[3] / "shared"


class Spaces(ProductTest):
    def space(self, code=0, **manifest):
        (self.folder / "space.json").write_text(json.dumps(manifest))
        return self.command("space", "space.json", "--json", code=code)

    def test_each_constraint_is_charged_with_what_it_removes(self):
        parameters = {"t": "range(1, 5)", "u": [0, 1, 2]}
        report = json.loads(
            self.space(parameters=parameters, constraints=["t % u == 0", "u > 0"]).stdout
        )
        self.assertEqual((report["cartesian"], report["valid"]), (12, 6))
        self.assertEqual([entry["removed"] for entry in report["constraints"]], [2, 4])
        self.assertIn("6 of 12 combinations", self.command("space", "space.json").stdout)

    def test_an_empty_space_and_a_misspelt_key_are_named(self):
        done = self.space(code=1, parameters={"a": [1, 2]}, constraints=["a > 1", "a < 2", "a < 9"])
        self.assertEqual(json.loads(done.stdout)["valid"], 0)
        self.assertIn('constraints[1]: the space is empty: no settings meet "a < 2"', done.stderr)
        done = self.space(code=2, parameters={"a": [1]}, constraint=["a > 1"])
        self.assertIn('did you mean "constraints"', done.stderr)

    def test_a_folder_and_a_suite_kernel_have_spaces(self):
        self.assertEqual(self.json("space", self.copy_case("blur"))["valid"], 40)
        self.assertIn("threads", self.json("space", "himeno")["parameters"])

    @unittest.skipUnless(SHARED.is_dir(), "the public data is absent")
    def test_published_spaces_have_their_published_counts(self):
        for name, counts in {
            "data/benchmark_hub/t1/convolution_milo": (10_240, 4_362),
            "data/benchmark_hub/t1/dedispersion_milo": (22_272, 11_130),
            "data/benchmark_hub/t1/gemm_milo": (663_552, 116_928),
            "data/benchmark_hub/t1/hotspot_milo": (4_440_000, 82_984),
            "cases/spaces/nested-tiles": (103_079_215_104, 6_229_443),
        }.items():
            report = self.json("space", SHARED / f"{name}.json")
            self.assertEqual((report["cartesian"], report["valid"]), counts)


class Replays(ProductTest):
    """The times here are made up."""

    def setUp(self):
        super().setUp()
        lines = ["kernel,platform,a,b,time_ms"]
        for platform, a, b in itertools.product(("old", "new"), range(20), range(20)):
            lines.append(f"k,{platform},{a},{b},{(5 + abs(a - 13)) * (5 + abs(b - 6))}")
        (self.folder / "both.csv").write_text("\n".join(lines))

    def test_runs_repeat_and_a_source_shortens_them(self):
        replay = ("replay", "both.csv", "--series", "new", "--budget", 30, "--seeds", 3)
        cold = self.json(*replay)
        self.assertEqual(cold, self.json(*replay))
        self.assertEqual([run["seed"] for run in cold["runs"]], [1, 2, 3])
        for run in cold["runs"]:
            self.assertEqual((len(run["trace"]), sorted(run["trace"])), (30, run["trace"]))
        warm = self.json(*replay, "--learn-from", "both.csv")
        self.assertEqual([run["sources"] for run in warm["runs"]], [1, 1, 1])
        self.assertLess(warm["median_reached"], cold["median_reached"] / 2)
        self.assertIn("3 of 3 runs reached 95%", self.command(*replay).stdout)

    def test_bad_input_is_refused(self):
        for arguments, message in {
            ("both.csv",): "pick one with --series: k new; k old",
            ("none.csv",): "none.csv: no such file",
            ("both.csv", "--series=old", "--budget=0"): "budget: must be at least 1",
            ("both.csv", "--series=old", "--strategy=modle"): 'did you mean "model"',
        }.items():
            self.assertIn(message, self.command("replay", *arguments, code=2).stderr)


class Sweeps(ProductTest):
    def test_identical_agents_share_a_sweep(self):
        server = Server(self)
        for number in range(3):
            self.start("agent", "--state", f"state{number}")
        server.wait_for_agents(3)
        result = self.sweep(self.write_kernel(parameters={"P": "range(500)"}), "--budget", 16)
        self.assertEqual((result["counts"], result["reused"]), ({"ok": 16}, 0))
        self.assertEqual((self.raced(), self.doubled()), (16, []))
        shares = self.query("SELECT agent, measured FROM jobs WHERE parent IS NOT NULL")
        self.assertEqual([measured for _, measured in shares], [4] * 3)
        self.assertGreater(len({agent for agent, _ in shares}), 1)

    def test_a_new_objective_reopens_the_final_round(self):
        source = scale_source("for (volatile int i = 0; i < 100000 * P; i = i + 1) {}")
        parameters = {"P": [1, 4]}
        self.assertEqual(
            self.sweep(self.write_kernel(source, parameters=parameters))["settings"], {"P": 1}
        )
        objective = {"name": "rate", "value": "P**4 / time_ns", "higher_is_better": True}
        result = self.sweep(self.write_kernel(source, parameters=parameters, objective=objective))
        self.assertEqual((result["settings"], result["reused"]), ({"P": 4}, 2))
        self.assertAlmostEqual(result["objective_value"] * result["time_ns"], 256)

    def test_energy_comes_from_a_counter_that_this_test_drives(self):
        kernel = self.write_kernel(parameters={"P": [1]}, objective="energy")
        self.env["CROSSTUNE_POWERCAP"] = str(self.folder / "powercap")
        self.assertIn("has no RAPL counters", self.sweep(kernel, code=1)["error"])
        zone = self.folder / "powercap" / "intel-rapl:0"
        zone.mkdir(parents=True)
        for name, text in ("name", "package-0"), ("max_energy_range_uj", 2**62), ("energy_uj", 0):
            (zone / name).write_text(f"{text}\n")
        stop = threading.Event()

        def draw_50_watts():
            while not stop.wait(0.002):
                (zone / "next").write_text(f"{time.monotonic_ns() // 20}\n")
                (zone / "next").rename(zone / "energy_uj")

        thread = threading.Thread(target=draw_50_watts)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(stop.set)
        result = self.sweep(kernel)
        watts = result["objective_value"] / result["time_ns"] * 1e9
        self.assertTrue(25 < watts < 100, watts)
