"""Runs scripts that use the Python package, with an interpreter that has what they import."""

import json
import os
import subprocess
import sys
import textwrap
from functools import cache
from pathlib import Path

import sanitizers
from harness import BINARY, PATIENCE_S, ProductTest

ROOT = Path(__file__).parents[2]
# scripts/test makes it, where micromamba is at hand.
TOOLS = ROOT / "build/python-tools/bin/python"

HEADING = """
import json, warnings
import numpy as np
import crosstune

def show(*values):
    print(json.dumps(values, default=lambda value: value.tolist()))

def statuses(result, name):
    return {str(one["settings"][name]): one["status"] for one in result.measurements}

def fault(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except crosstune.Error as error:
        return f"{type(error).__name__}: {error}"
"""


@cache
def interpreter_with(*modules):
    probe = f"import importlib.util as u; assert all(map(u.find_spec, {('numpy', *modules)}))"
    for program in ("/usr/bin/python3", sys.executable, str(TOOLS)):
        if os.path.exists(program):
            if subprocess.run([program, "-c", probe], capture_output=True).returncode == 0:
                return program
    return None


def documented(heading):
    """The first block of Python under a heading of docs/python.md."""
    text = (ROOT / "docs/python.md").read_text()
    return text[text.index(f"# {heading}\n") :].split("```python\n")[1].split("```")[0]


class ScriptTest(ProductTest):
    def setUp(self):
        super().setUp()
        self.use_python()
        self.env.update(
            PYTHONPATH=str(ROOT / "clients/python"),
            PYTHONDONTWRITEBYTECODE="1",
            CROSSTUNE_PROGRAM=BINARY,
            CROSSTUNE_LIBRARY=str(next(Path(BINARY).parent.rglob("libcrosstune.so"), "")),
        )

    def use_python(self, *modules):
        if sanitizers.KINDS:
            self.skipTest("CPython is not built with the sanitizers")
        self.python = interpreter_with(*modules)
        if not self.python:
            self.skipTest(f"no Python has {', '.join(('numpy', *modules))}")
        self.env["CROSSTUNE_PYTHON"] = self.python

    def write_script(self, *parts):
        path = self.folder / "script.py"
        path.write_text("\n".join([HEADING, *map(textwrap.dedent, parts)]))
        return [self.python, path]

    def script(self, *parts):
        """What it passes to `show` last."""
        done = subprocess.run(
            self.write_script(*parts),
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return json.loads(done.stdout.splitlines()[-1])
