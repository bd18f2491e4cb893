"""What comes after a first sweep: two versions, a range of sizes, and time against energy.

The kernels report their own times, or differ several times over, so no test depends on noise.
"""

import json
import threading
import time
import unittest

from browser import needs_browser, run_in_browser
from harness import ProductTest, Server, scale_source


def spinning(turns):
    return scale_source(f"for (volatile long i = 0; i < {turns}; i = i + 1) {{}}")


class Stated(ProductTest):
    def stated(self, microseconds, folder="kernel", **keys):
        """A command whose time is a shell expression of $n, $A and $B."""
        return self.write_command(
            {"run.sh": f"n=$1 A=$2 B=$3; echo right; echo time $(({microseconds}))"},
            folder=folder,
            sources="run.sh",
            run="sh run.sh {n} {A} {B}",
            time={"pattern": r"time (\d+)", "unit": "us"},
            verify={"pattern": "right"},
            **{"parameters": {"A": [0, 1, 2], "B": [0, 1]}, **keys},
        )


class Gains(Stated):
    def test_the_default_is_kept_unless_something_gains_one_percent(self):
        shown = self.command("sweep", self.stated("1000 - 4 * A")).stdout
        self.assertIn("best     the default", shown)
        self.assertIn("no setting beats the default", shown)

    def test_a_tie_goes_to_the_fewest_changes_and_the_figures_agree(self):
        kernel = self.stated("1000 - 500 * (A == 1) - B")
        result = self.sweep(kernel)
        self.assertEqual((result["settings"], result["changed"]), ({"A": 1, "B": 0}, {"A": 1}))
        self.assertAlmostEqual(result["time_ns"] * result["gain"], result["default_time_ns"])
        self.assertIn("A=1, and otherwise the default", self.command("sweep", kernel).stdout)

    def test_settings_that_do_not_matter_stay_and_a_small_gain_is_not_lost(self):
        many = self.stated("100000 - 50000 * A - B", parameters={"A": [0, 1], "B": "range(12)"})
        self.assertEqual(self.sweep(many)["changed"], {"A": 1})
        small = self.stated("1000 - 9 * (A == 1) * (1 + B)", folder="small", name="small")
        self.assertEqual(self.sweep(small)["changed"], {"A": 1, "B": 1})

    def test_a_winner_that_is_slow_when_timed_again_gives_way(self):
        # It is fast only in the first process that calls it often.
        source = scale_source(
            f"""static int calls = 0;
            static const bool is_later = access("{self.folder}/seen", F_OK) == 0;
            if (P == 2 && ++calls == 30) fclose(fopen("{self.folder}/seen", "w"));
            usleep(P == 1 ? 2000 : is_later ? 6000 : 300);"""
        )
        result = self.sweep(self.write_kernel("#include <cstdio>\n#include <unistd.h>\n" + source))
        self.assertTrue((self.folder / "seen").exists())
        self.assertEqual(result["settings"], {"P": 1})
        self.command("import", self.db, "--db", "merged.db")
        self.assertEqual(self.json("best", "scale", "--db", "merged.db")["settings"], {"P": 1})


class Versions(Stated):
    def test_a_budget_favours_neither(self):
        parameters = {"A": "range(20)", "B": "range(20)"}
        old, new = (
            self.stated(f"{scale} * (1000 - 20 * A - 17 * B)", str(scale), parameters=parameters)
            for scale in (100, 105)
        )
        (result,) = self.json("compare", old, new, "--budget", 4)["results"]
        self.assertAlmostEqual(result["ratio"], 1.05)

    def test_each_runs_with_its_own_best(self):
        old = self.stated("1000 - 100 * A", folder="old")
        new = self.stated("840 + 100 * A", folder="new")
        (result,) = self.json("compare", old, new)["results"]
        self.assertAlmostEqual(result["ratio"], 1.05)
        self.assertEqual(result["verdict"], "slower")
        self.command("compare", old, new, "--fail-over", "6%")
        self.command("compare", new, old, "--fail-over", "3%")
        gate = self.command("compare", old, new, "--fail-over=3%", "--format=markdown", code=1)
        self.assertRegex(gate.stdout, r"\| one +\| 800 us +\| 840 us +\| 1\.050 .*by over 3%")

    def test_stored_versions_through_a_server(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        versions = []
        for turns in (100_000, 1_000_000):
            kernel = self.write_kernel(spinning(turns), parameters={"P": [1]})
            shown = self.command("sweep", kernel).stdout
            versions.append(shown.split()[0])
        self.assertIn(f"with {versions[0]}, timed apart", shown)
        (result,) = self.json("compare", *versions, "--fail-over", "3%", code=1)["results"]
        self.assertGreater(result["interval"]["low"], 2)
        self.command("compare", *reversed(versions), "--fail-over", "3%")
        self.assertIn(self.json("best", "scale")["version"][:8], versions[1])

    def test_a_version_that_does_not_work_fails_the_gate(self):
        old = self.write_kernel(folder="old")
        new = self.write_kernel(scale_source(after="out[0] = -7;"), folder="new")
        self.assertIn("no variant", self.command("compare", old, new, code=1).stdout)
        self.assertIn("%", self.command("compare", old, old, "--fail-over", "much", code=2).stderr)


class Range(Stated):
    def test_look_ups_and_settings_files_follow_its_boundary(self):
        kernel = self.stated("A ? 3000 + n : 2 * n", parameters={"A": [0, 1], "B": [0]})
        (report,) = self.json("sweep", kernel, "--problem", "n=64..64k", "--within", "2%")["ranges"]
        self.assertEqual([step["settings"]["A"] for step in report["steps"]], [0, 1])
        boundary = report["steps"][1]["from"]
        self.assertAlmostEqual(boundary, 3000, delta=300)
        self.assertGreater(len(report["sizes"]), 6)
        self.command("export", kernel, "--format", "settings", "-o", "tuned.json")
        self.command("import", self.db, "--db", "merged.db")
        merged = json.loads(
            self.command("export", kernel, "--format=settings", "--db=merged.db").stdout
        )
        self.assertEqual(merged["ranges"], [report])
        for source in ([], ["--settings", "tuned.json"]):
            for n, wanted in (100, 0), (boundary - 1, 0), (boundary + 1, 1), (50_000, 1):
                best = self.json("best", "scale", "--platform=one", f"--problem=n={n}", *source)
                self.assertEqual(best["settings"]["A"], wanted, n)

    def test_a_size_that_fails_leaves_the_steps_of_the_others(self):
        kernel = self.stated("n > 900 ? 1 / 0 : n", parameters={"A": [0], "B": [0]})
        shown = self.command("sweep", kernel, "--problem", "n=64..1k", code=1).stdout
        self.assertIn("1 step for n=64..1024", shown)

    def test_a_bad_range_is_refused(self):
        for problem, said in {
            "n=9..9": "smaller size to a larger",
            "n=0..9": '"0" is not a size',
            "n=1..9x": '"9x" is not a size',
            "n=1..9,m=1..9": "only one size",
            "m=1..9": '"m"',
        }.items():
            refused = self.command("sweep", self.write_kernel(), "--problem", problem, code=2)
            self.assertIn(said, refused.stderr)


class Energy(ProductTest):
    """The counter is a file that this test drives, at the power that the kernel last wrote."""

    def setUp(self):
        super().setUp()
        self.env["CROSSTUNE_POWERCAP"] = str(self.folder / "powercap")
        zone = self.folder / "powercap" / "intel-rapl:0"
        zone.mkdir(parents=True)
        for name, text in ("name", "package-0"), ("max_energy_range_uj", 2**62), ("energy_uj", 0):
            (zone / name).write_text(f"{text}\n")
        watts = self.folder / "watts"
        watts.write_bytes(b"\1")
        stop = threading.Event()

        def draw():
            microjoules, last = 0, time.monotonic()
            while not stop.wait(0.002):
                now = time.monotonic()
                microjoules, last = microjoules + watts.read_bytes()[0] * (now - last) * 1e6, now
                (zone / "next").write_text(f"{microjoules:.0f}\n")
                (zone / "next").rename(zone / "energy_uj")

        thread = threading.Thread(target=draw)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(stop.set)
        source = "#include <fcntl.h>\n#include <unistd.h>\n" + scale_source(
            f"""static const int file = open("{watts}", O_WRONLY);
            const unsigned char drawn = P == 2 ? 10 : 200;
            if (pwrite(file, &drawn, 1, 0) == 1) usleep(2000 * P);"""
        )
        self.kernel = self.write_kernel(
            source, parameters={"P": [1, 2, 3]}, objective=["time", "energy"]
        )

    @needs_browser
    def test_the_front_and_the_most_frugal_within_a_share(self):
        result = self.sweep(self.kernel)
        self.assertEqual([point["settings"]["P"] for point in result["front"]], [1, 2])
        self.assertEqual(result["settings"], {"P": 1})
        for within, wanted in ("5%", 1), ("300%", 2):
            self.assertEqual(
                self.json("best", "scale", "--within", within)["settings"]["P"], wanted
            )
        self.command("report", "-o", "report.html")
        self.assertIn("% energy saved", (self.folder / "report.html").read_text())
        Server(self)
        run_in_browser(self, "front")

    def test_within_needs_energies(self):
        manifest = json.loads((self.kernel / "kernel.json").read_text())
        (self.kernel / "kernel.json").write_text(json.dumps(manifest | {"objective": "time"}))
        self.sweep(self.kernel)
        self.assertIn("objective", self.command("best", "scale", "--within=5%", code=1).stderr)


if __name__ == "__main__":
    unittest.main()
