"""Advice and efficiency from real sweeps."""

from harness import ProductTest, scale_source


class Moves(ProductTest):
    def setUp(self):
        super().setUp()
        self.configure({"name": "a", "flags": ["-DHOME=1"]}, {"name": "b", "flags": ["-DHOME=2"]})
        # P decides most. P=3 is second best on both, and Q=HOME gains a little.
        sleep = "usleep((P == HOME ? 4000 : P == 3 ? 6000 : 24000) + (Q == HOME ? 0 : 2000));"
        self.kernel = self.write_kernel(
            "#include <unistd.h>\n" + scale_source(sleep), parameters={"P": [1, 2, 3], "Q": [1, 2]}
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
    def test_against_stated_peaks_and_a_measured_roofline(self):
        self.command("sweep", "triad", "--problem=n=1000000", "--budget=2")
        question = ("efficiency", "triad", "--problem=n=1000000")
        self.assertIn(
            "crosstune roofline", self.command(*question, "--baseline=roofline", code=1).stderr
        )
        ((device, roofs),) = self.json("roofline")["devices"].items()
        self.assertEqual(set(roofs), {"bandwidth", "fp32", "fp64"})
        time_ns = self.json("best", "triad", "--platform=one", "--problem=n=1000000")["time_ns"]
        for option, bytes_per_ns in (
            ("--baseline=roofline", roofs["bandwidth"] / 1e9),
            (f"--peak={device}:bandwidth=500", 500),
        ):
            (triad,) = self.json(*question, option)["implementations"]
            self.assertAlmostEqual(triad["score"], 24e6 / bytes_per_ns / time_ns)
            self.assertEqual(list(triad["by_class"]), ["cpu"])
        self.assertEqual(self.json("roofline", "--stored")["devices"], {device: roofs})
