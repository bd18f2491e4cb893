"""Runs the browser tests in clients/dashboard/tests against the server that a test has started."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BINARY

DASHBOARD = Path(__file__).resolve().parents[2] / "clients" / "dashboard"
BROWSER = os.environ.get("CROSSTUNE_BROWSER", "chromium")

needs_browser = unittest.skipUnless(
    shutil.which(BROWSER)
    and shutil.which("node")
    and (DASHBOARD / "node_modules" / "playwright-core").is_dir(),
    f"{BROWSER}, Node or the dashboard's packages are not installed",
)


def run_in_browser(test, name):
    with test.subTest(name):
        done = subprocess.run(
            ["node", DASHBOARD / "tests" / f"{name}.test.js"],
            env=test.env | {"CROSSTUNE": BINARY, "CROSSTUNE_BROWSER": BROWSER},
            capture_output=True,
            text=True,
            timeout=800,
        )
        test.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        test.assertRegex(done.stdout, r"pass [1-9]")
