"""This build's wheel, in a new environment. scripts/check-install also tries a git URL."""

import subprocess
import sys
from pathlib import Path

from harness import BINARY, PATIENCE_S
from python_scripts import ROOT, ScriptTest, documented

sys.path.insert(0, str(ROOT / "packaging/wheel"))
from backend import pack  # noqa: E402


class Wheel(ScriptTest):
    def output_of(self, *command):
        options = {"env": self.env, "cwd": self.folder, "timeout": PATIENCE_S}
        done = subprocess.run(command, capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_it_runs_the_documented_example_and_brings_the_command_and_its_libraries(self):
        for name in ("PYTHONPATH", "CROSSTUNE_PROGRAM", "CROSSTUNE_LIBRARY", "CROSSTUNE_PYTHON"):
            del self.env[name]
        wheel = pack(Path(BINARY).parent, self.folder)
        self.output_of(self.python, "-m", "venv", "--system-site-packages", "new")
        self.python = self.folder / "new/bin/python"
        self.output_of(self.python, "-m", "pip", "install", "--no-index", wheel)

        example = documented("Python").replace("print(result.to_pandas())", "")
        last = "show(statuses(result, 'block_size_x'), crosstune.look_up('unknown').match)"
        self.assertEqual(self.script(example, last), [{"16": "ok", "32": "ok", "64": "ok"}, "none"])
        self.assertIn("convolve", self.output_of(self.folder / "new/bin/crosstune", "kernels"))
        carried = {path.name for path in self.folder.glob("new/**/prefix/lib/*")}
        built = {path.name for path in Path(BINARY).parent.glob("libcrosstune_*.so")}
        self.assertLessEqual(built | {"libcrosstune_profiler.so"}, carried)
