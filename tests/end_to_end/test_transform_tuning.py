"""`auto` makes a layout a parameter of a sweep, and `transform --platform` writes its best."""

import itertools
import json
import shutil
import unittest
from pathlib import Path

from translating import TranslatorTest

HIMENO = Path(__file__).parents[2] / "examples/himeno_directive"
ORDERS = {int("".join(order)) for order in itertools.permutations("1234")}

SOURCE = """
#include "width.h"
void scale(double (*out)[WIDTH], const double (*in)[WIDTH], int n) {
    const int rows = n / WIDTH, gangs = GANGS;
#pragma acc transform transpose(in[0:rows][0:WIDTH]::auto) transpose(out[0:rows][0:WIDTH]::auto)
#pragma acc parallel loop num_gangs(gangs) vector_length(LANES) collapse(DEPTH) \\
        copyin(in[0:rows][0:WIDTH]) copyout(out[0:rows][0:WIDTH])
    for (int i = 0; i < rows; ++i)
        for (int j = 0; j < WIDTH; ++j) out[i][j] = 2 * in[i][j];
}
void scale_reference(double *out, const double *in, int n) {
    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
}
"""
PARAMETERS = {"GANGS": [4, 8], "LANES": [32], "DEPTH": [2], "layout_out": [21]}


class TuningTest(TranslatorTest):
    def kernel(self, text=SOURCE, **parameters):
        return self.write_kernel(
            files={"scale.c": text, "include/width.h": "#define WIDTH 8\n"},
            language="c",
            include_paths=["include"],
            flags=["-fopenacc", "-foffload=disable"],
            problem={"n": 800},
            parameters=PARAMETERS | parameters,
        )

    def write_kernel(self, **changes):
        folder = super().write_kernel(**changes)
        manifest = json.loads((folder / "kernel.json").read_text()) | {"source": "scale.c"}
        (folder / "kernel.json").write_text(json.dumps(manifest))
        return folder

    def test_himeno_has_the_same_residual_in_all_24_orders_on_two_platforms(self):
        self.configure(
            {"name": "g", "compiler": "g++", "flags": ["-O0"]},
            {"name": "c", "compiler": "clang++", "flags": ["-O0"]},
        )
        problem = ["--problem", "ni=5,nj=6,nk=19,iterations=3"]
        results = self.json("sweep", HIMENO, *problem)["results"]
        self.assertEqual([result["counts"]["ok"] for result in results], [24, 24])
        self.assertEqual(self.statuses("ORDER"), dict.fromkeys(ORDERS, "ok"))
        cells = self.json("matrix", HIMENO, *problem)["cells"]
        self.assertEqual({cell["status"] for cell in cells}, {"measured"})

    def test_the_layout_is_tuned_with_the_launch_and_written_out(self):
        folder = self.kernel()
        source = folder / "scale.c"
        self.command("transform", source, "--platform", "one", code=1)
        self.assertEqual(self.sweep(folder)["counts"]["ok"], 4)

        best = self.json("best", folder, "--platform", "one")["settings"]
        self.assertEqual(set(best), {"layout_in", *PARAMETERS})
        done = self.command(
            "transform", source, "--platform", "one", "-o", folder / "kernel.json", code=2
        )
        self.assertIn("a file of the kernel", done.stderr)
        tuned = self.command("transform", source, "--platform", "on").stdout
        settings = [f"--set={name}={value}" for name, value in best.items()]
        by_hand = self.command("transform", source, "-I", folder / "include", *settings).stdout
        self.assertEqual(tuned, by_hand)
        self.assertNotIn("layout_in", tuned)
        self.compile(
            self.write("tuned.c", tuned),
            "-c",
            "-fopenacc",
            "-foffload=disable",
            f"-I{folder}/include",
        )

        moved = shutil.move(folder, self.folder / "elsewhere")
        self.assertEqual(self.sweep(moved)["reused"], 4)

    def test_a_refusal_stops_the_sweep(self):
        folder = self.kernel(SOURCE.replace("2 * in[i][j]", "*in[i]"))
        self.assertIn(f"{folder}/scale.c:9:", self.command("sweep", folder, code=2).stderr)
        done = self.command("sweep", self.kernel(layout_in=[12, 22]), code=2)
        self.assertIn("parameters.layout_in: 22 is not an order", done.stderr)


if __name__ == "__main__":
    unittest.main()
