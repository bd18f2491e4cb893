"""What the tests of applications share."""

import json
import os
import subprocess

from harness import CASES, ProductTest


class ApplicationTest(ProductTest):
    def setUp(self):
        super().setUp()
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("a team of one thread has nothing to tune")
        self.env = {k: v for k, v in self.env.items() if "OMP_" not in k}
        self.env.update(OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive")

    def build(self, source, *flags, compiler="gcc", name="app", ending=".c"):
        """`source` is a file of cases/regions, or a text."""
        self.need(compiler)
        file = self.folder / (name + ending)
        file.write_text((CASES / "regions" / source).read_text() if "\n" not in source else source)
        self.program(compiler, "-O2", "-g", "-fopenmp", file.name, "-o", name, "-lm", *flags)
        return f"./{name}"

    def program(self, *line, **variables):
        done = subprocess.run(
            line, cwd=self.folder, env=self.env | variables, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def tune(self, *line, options=(), code=0):
        """The one result, and its regions by their function or label."""

        done = self.command("sweep", "--json", *options, "--", *line, code=code)
        (result,) = json.loads(done.stdout)["results"]
        regions = result["application"]["regions"]
        return result, {region["kernel"].split(":")[1]: region for region in regions}
