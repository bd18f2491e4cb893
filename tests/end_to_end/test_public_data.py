"""Other tuners' published results, which are not part of this repository."""

import json
import lzma
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import ProductTest

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
NOT_RESULTS = ("schema", "t1", "expected", "T1_input", "CudaScript")


@unittest.skipUnless(DATA.is_dir(), "the public data is absent")
class PublicData(ProductTest):
    def unpacked(self, path):
        if path.suffix != ".xz":
            return path
        (self.folder / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
        return self.folder / path.stem

    def import_hub(self, kernel):
        expected = json.loads((DATA / "expected" / f"{kernel}.json").read_text())
        for device in expected["devices"]:
            file = self.unpacked(DATA / "benchmark_hub" / kernel / f"{device}.json.xz")
            report = self.json("import", file, "--kernel", kernel, "--platform", device)
            self.assertEqual(report["imported"], expected["per_device"][device]["measured"])
        return expected

    def check_matrix(self, kernel, expected):
        matrix = self.json("matrix", kernel)
        position = expected["devices"].index
        self.assertEqual(
            len(matrix["cells"]), len(expected["devices"]) * (len(expected["devices"]) - 1)
        )
        for cell in matrix["cells"]:
            row = expected["eta_rows_source_cols_target"][position(cell["source"])]
            self.assertAlmostEqual(
                cell["efficiency"], row[position(cell["destination"])], delta=1e-6
            )
        self.assertAlmostEqual(matrix["score"], expected["mean_eta_failed_as_zero"], delta=1e-6)
        self.assertEqual(
            matrix["bests"],
            {d: facts["best_config"] for d, facts in expected["per_device"].items()},
        )

    def test_the_matrices_and_the_most_portable_settings(self):
        for kernel in ("convolution", "dedispersion", "gemm"):
            expected = self.import_hub(kernel)
            self.check_matrix(kernel, expected)
            portable = self.json("portable", kernel)
            self.assertEqual(portable["candidates"], expected["valid_on_all"])
            for choice in ("by_mean", "by_worst_case"):
                got, wanted = portable[choice], expected[f"portable_{choice}"]
                self.assertEqual(got["settings"], wanted["config"])
                for device, efficiency in wanted["efficiency"].items():
                    self.assertAlmostEqual(got["efficiency"][device], efficiency, delta=1e-6)
                self.assertAlmostEqual(got["mean"], wanted["mean"], delta=1e-6)
                self.assertAlmostEqual(got["worst"], wanted["worst"], delta=1e-6)
        (cell, _) = self.json("matrix", "convolution", "--platform=A4000", "--platform=MI250X")[
            "cells"
        ]
        self.assertEqual([round(end, 2) for end in cell["near_tie_range"].values()], [0.06, 0.98])
        (move,) = self.json("advise", "convolution", "--from=A4000", "--to=MI250X")["moves"]
        self.assertEqual(
            (move["action"], round(move["near_tie"]["efficiency"], 2)), ("switch", 0.98)
        )

    def test_every_results_file_imports_once(self):
        files = [
            path
            for path in sorted(DATA.rglob("*"))
            if path.name.endswith((".json", ".json.xz", ".wisdom"))
            and not any(word in str(path.relative_to(DATA)) for word in NOT_RESULTS)
        ]
        self.assertGreater(len(files), 30)
        for number, path in enumerate(files):
            with self.subTest(str(path.relative_to(DATA))):
                names = ["--platform=given"] if "MI250X" in path.name or "T4" in path.name else []
                command = (
                    "import",
                    self.unpacked(path),
                    "--kernel=k",
                    *names,
                    "--db",
                    f"{number}.db",
                )
                self.assertGreater(self.json(*command)["imported"], 0)
                self.assertEqual(self.json(*command)["imported"], 0)

    def test_exported_t4_meets_the_schema_and_imports_unchanged(self):
        expected = self.import_hub("convolution")
        text = self.command("export", "convolution", "--format=t4").stdout
        (self.folder / "t4.json").write_text(text)
        self.env["CROSSTUNE_DB"] = str(self.folder / "again.db")
        self.command("import", "t4.json")
        self.check_matrix("convolution", expected)
        self.assertTrue(self.command("export", "convolution", "--format=t4").stdout == text)
        if not shutil.which("jsonschema"):
            self.skipTest("the round trip holds; checking the schema needs python3-jsonschema")
        schema = DATA / "kernel_tuner/schema/T4-results-schema.json"
        subprocess.run(["jsonschema", "-i", self.folder / "t4.json", schema], check=True)
