"""The suite on the host, other implementations of a kernel, and the report's pictures."""

import json
import platform
import re
import subprocess
import unittest
from pathlib import Path

from harness import ProductTest, Server

SUITE = Path(__file__).parents[2] / "kernels/suite"
PLAIN = """
extern "C" void plain(double* out, const double* in, int n) {
    for (int i = 0; i < n; ++i) out[i] = FACTOR * in[i];
}
"""


HINTED = """
#include <crosstune/portable.hpp>
namespace ct = crosstune;
void call(ct::view<double, 1> out, ct::view<const double, 1> in, ct::launch_settings settings) {
    const auto body = [=](ct::index i) { return 2 * in(i); };
    const ct::host_queue<true> queue(settings);
    LAUNCH;
}
"""


@unittest.skipUnless(platform.machine() == "x86_64", "it reads x86 assembly")
class Prefetches(unittest.TestCase):
    def test_the_compiler_keeps_every_kind_of_hint(self):
        for launch in (
            "queue.assign(out, ct::range(999), ct::with_prefetch(body, in, 0))",
            "queue.assign(out, ct::range(999), ct::with_prefetch(body, "
            "[=](auto fetch, ct::index i) { fetch(in(i)); }))",
            "queue.for_each(ct::range(999), [=](ct::index i) { ct::prefetch(in(i)); })",
        ):
            flags = ["-std=c++20", "-O3", "-fopenmp", f"-I{SUITE.parent}/include"]
            command = ["g++", *flags, "-S", "-o-", "-xc++", "-"]
            code = subprocess.check_output(command, input=HINTED.replace("LAUNCH", launch).encode())
            self.assertIn(b"prefetcht0", code, launch)


class Suite(ProductTest):
    def test_one_command_tunes_it_all_and_the_report_draws_it(self):
        self.configure({"name": "host", "compiler": "g++"})
        options = ["--small", "--budget", 3, "--strategy", "random"]
        sweeps = self.json("sweep", "--suite", *options)["sweeps"]
        names = self.json("kernels")["suite"]
        self.assertEqual(names, sorted(path.parent.name for path in SUITE.glob("*/kernel.json")))
        expected = [kernel for name in names for kernel in (name, f"{name}-openmp")]
        self.assertEqual([sweep["kernel"] for sweep in sweeps], expected)
        for sweep in sweeps:
            (result,) = sweep["results"]
            self.assertEqual(list(result["counts"]), ["ok"], (sweep["kernel"], result["failures"]))
        scored = self.json("efficiency", "stencil5", "--problem", "n=37")["implementations"]
        self.assertEqual(sorted(each["name"] for each in scored), ["stencil5", "stencil5-openmp"])

        probe = json.loads((SUITE.parent / "probes/bandwidth.json").read_text())
        files = {"bandwidth.cpp": (SUITE.parent / "probes/bandwidth.cpp").read_text()}
        files["kernel.json"] = json.dumps(probe | {"problem": {"n": 4096}})
        roof = self.sweep(self.write_kernel(files=files), "--budget", 1)["bytes_per_second"]
        report = self.command("report", "--format", "markdown").stdout
        picture = report.split("## Share of peak bandwidth")[1].split("##")[0]
        shares = dict(re.findall(r"^\| (\w+) \S+ \| ([\d.]+) ", picture, re.MULTILINE))
        self.assertEqual(sorted(shares), names)
        triad = sweeps[expected.index("triad")]["results"][0]["bytes_per_second"]
        self.assertAlmostEqual(float(shares["triad"]), triad / roof, delta=0.006)
        self.assertRegex(report, r"effect of collapse[^#]*### host\s+\| kernel \| collapse=1 \|")
        self.assertGreater(self.command("report").stdout.count("<svg"), len(names))

    def test_a_kernel_has_one_version_by_name_and_by_folder(self):
        options = ["--small", "--budget", 1]
        self.assertEqual(
            self.json("sweep", "spmv", *options)["version"],
            self.json("sweep", SUITE / "spmv", *options)["version"],
        )

    def test_a_time_budget_is_shared_out_among_queued_sweeps(self):
        server = Server(self)
        agent = self.start("agent")
        server.wait_for_agents(1)
        count = len(self.json("kernels")["suite"])
        self.command("sweep", "--suite", "--small", "--budget", f"{2 * count}s", "--detach")
        agent.terminate()
        budgets = [json.loads(row[0])["budget"] for row in self.query("SELECT search FROM sweeps")]
        self.assertEqual([budget["seconds"] for budget in budgets], [2] * 2 * count)


class Implementations(ProductTest):
    def write(self, **own):
        plain = {"language": "cpp", "source": ["plain.cpp", "kernel.cpp"], "entry": "plain"}
        listed = {"plain": plain | {"parameters": {"FACTOR": [2, 3], "P": [1]}} | own}
        return self.write_kernel(
            files={"plain.cpp": PLAIN}, implementations=listed, small_problem={"n": 7}
        )

    def test_they_are_held_to_the_kernels_own_answer(self):
        _, other = self.json("sweep", self.write(), "--implementations", "--small")["sweeps"]
        (result,) = other["results"]
        self.assertEqual((other["kernel"], result["problem"]), ("scale-plain", {"n": 7}))
        self.assertEqual(result["counts"], {"ok": 1, "wrong_result": 1})
        table = self.command("sweep", "kernel", "--implementations", "--small").stdout
        self.assertRegex(table, r"scale .* scale-plain [\d.]+ ")

    def test_faults_name_their_place_and_nothing_runs(self):
        for own, message in [
            ({"problem": {"n": 1}}, "implementations.plain.problem: an implementation takes"),
            ({"source": "gone.cpp"}, 'implementations.plain: source: cannot find the file "gone'),
            ({"flag": "-O1"}, "implementations.plain: "),
        ]:
            done = self.command("sweep", self.write(**own), "--implementations", code=2)
            self.assertIn(message, done.stderr)
        for changes, option, message in [
            ({}, "--implementations", 'lists no "implementations"'),
            ({"implementations": [1]}, "--implementations", "kernel.json: implementations"),
            ({}, "--small", "small_problem"),
            ({"small_problem": {"m": 1}}, "--small", "small_problem.m: unknown size"),
            ({}, "--suite", "give a KERNEL, a program after --, --suite"),
        ]:
            done = self.command("sweep", self.write_kernel(**changes), option, code=2)
            self.assertIn(message, done.stderr)
        self.assertIn("--problem", self.command("sweep", "--suite", "--problem=n=1", code=2).stderr)
        self.assertEqual(self.json("kernels")["kernels"], [])
