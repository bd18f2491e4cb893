"""Advice and efficiency from real sweeps."""

import json
import shutil
from pathlib import Path

from harness import ProductTest, Server
from scripted_results import ScriptedResults

PROBES = Path(__file__).parents[2] / "kernels/probes"
ROOFS = {"bandwidth": "bytes_per_second", "fp32": "flops_per_second", "fp64": "flops_per_second"}


class Moves(ProductTest):
    """The program states its times, since a busy node would blur such small differences."""

    def setUp(self):
        super().setUp()
        self.configure(
            {"name": "a", "setup": "export HERE=1"}, {"name": "b", "setup": "export HERE=2"}
        )
        # P decides most. P=3 is second best on both, and Q=HERE gains a little.
        script = "echo took $((($1 == HERE ? 4 : $1 == 3 ? 6 : 24) + ($2 == HERE ? 0 : 2)))"
        self.kernel = self.write_command(
            {"run.sh": script},
            sources="run.sh",
            parameters={"P": [1, 2, 3], "Q": [1, 2]},
            run=["sh", "run.sh", "{P}", "{Q}"],
            time={"pattern": r"took (\d+)", "unit": "ms"},
            verify={"pattern": "took"},
        )

    def test_queueing_finds_the_cause_of_a_loss(self):
        self.command("sweep", self.kernel, "--platform=a", "--budget=1")
        self.command("sweep", self.kernel, "--platform=b", "--only=P=2", "--only=Q=2")
        before = self.json("advise", "scale", "--from=a")
        self.assertEqual(before["moves"][0]["action"], "retune")
        self.assertEqual([cause["loss"] for cause in before["moves"][0]["causes"]], [None, None])
        self.assertEqual(len(before["missing"]), 2)
        after = self.json("advise", "scale", "--from=a", "--to=b", "--queue")
        (move,) = after["moves"]
        self.assertEqual(
            ([cause["parameter"] for cause in move["causes"]], after["missing"]), (["P", "Q"], [])
        )
        self.assertAlmostEqual(
            sum(cause["loss"] for cause in move["causes"]), move["expected_loss"]
        )

    def test_portable_settings_are_labelled_until_a_round_confirms_them(self):
        self.command("sweep", self.kernel)
        self.assertEqual(
            {cell["source_searched"] for cell in self.json("matrix", "scale")["cells"]}, {1}
        )
        before = self.json("portable", "scale")
        self.assertEqual((before["by_worst_case"]["settings"]["P"], len(before["cover"])), (3, 2))
        self.assertTrue(before["by_worst_case"]["unconfirmed"])
        for _ in range(3):
            after = self.json("portable", "scale", "--queue")
        self.assertEqual(
            (after["by_worst_case"]["settings"]["P"], after["by_worst_case"]["unconfirmed"]),
            (3, []),
        )
        self.assertEqual(
            self.json("matrix", "--all")["score"], self.json("matrix", "scale")["score"]
        )
        self.command("matrix", "--suite", code=1)


class Roofs(ProductTest):
    """At their own sizes the probes take a minute, so a scripted agent answers for those, and
    they really run on less data."""

    def test_the_command_has_every_probe_swept_and_gives_its_rate(self):
        server = Server(self)
        results = ScriptedResults(server)
        results.join("scripted", memory_bytes=1 << 36)
        roofline = self.start("roofline", "--json")
        probes = {"bandwidth": 1, "bandwidth_copy": 2, "bandwidth_read": 0.5, "fp32": 2, "fp64": 4}
        for _ in probes:
            job = self.wait_for(lambda: results.lease("scripted") or roofline.poll() is not None)
            self.assertIsNone(roofline.poll(), roofline.log())
            usual = server.get(f"/v1/best?kernel={job['kernel']}&platform=scripted")["settings"]
            seconds = probes[job["kernel"].removeprefix("roofline_")]
            timed = {"settings": usual, "samples_ns": [seconds * 1e9] * 7}
            batch = {"lease": job["lease"], "number": 1, "round": [timed], "end": "done"}
            results.call("POST", "/v1/batches", batch)
        flops = 2 * (3 << 17) * 2048
        roofs = {"bandwidth_0": 32 << 26, "bandwidth_33": 24 << 26, "bandwidth_50": 8 << 26}
        roofs |= {"bandwidth": 32 << 26, "fp32": flops / 2, "fp64": flops / 4}
        devices = json.loads(self.finish(roofline))["devices"]
        self.assertEqual(devices, {"scripted (2 cores)": roofs})
        self.assertEqual(self.json("roofline", "--stored")["devices"], devices)

    def test_against_stated_peaks_and_a_measured_roofline(self):
        self.command("sweep", "triad", "--problem=n=1000000", "--budget=2")
        question = ("efficiency", "triad", "--problem=n=1000000")
        self.assertIn(
            "crosstune roofline", self.command(*question, "--baseline=roofline", code=1).stderr
        )
        probes = shutil.copytree(PROBES, self.folder / "probes")
        rates = {}
        for roof, rate in ROOFS.items():
            file = probes / f"{roof}.json"
            manifest = json.loads(file.read_text())
            manifest["problem"]["n"] = 3072
            file.write_text(json.dumps(manifest))
            result = self.sweep(file)
            self.assertEqual(list(result["counts"]), ["ok"], result["failures"])
            rates[roof] = result[rate]
        ((device, roofs),) = self.json("roofline", "--stored")["devices"].items()
        for roof, rate in rates.items():
            self.assertAlmostEqual(roofs[roof] / rate, 1)

        time_ns = self.json("best", "triad", "--platform=one", "--problem=n=1000000")["time_ns"]
        for option, bytes_per_ns in (
            ("--baseline=roofline", roofs["bandwidth"] / 1e9),
            (f"--peak={device}:bandwidth=500", 500),
        ):
            (triad,) = self.json(*question, option)["implementations"]
            self.assertAlmostEqual(triad["score"], 24e6 / bytes_per_ns / time_ns)
            self.assertEqual(list(triad["by_class"]), ["cpu"])
