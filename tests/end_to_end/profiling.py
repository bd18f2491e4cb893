"""What the profiler's tests share."""

import subprocess
from pathlib import Path

from harness import BINARY

LIBRARY = Path(BINARY).parent / "libcrosstune_profiler.so"


def need_no_sanitizer(test):
    if b"san.so" in LIBRARY.read_bytes():
        test.skipTest("a sanitizer's runtime must be the first library that a program loads")


def use_fake_pmu(test):
    need_no_sanitizer(test)
    library = test.folder / "fake_pmu.so"
    source = Path(__file__).with_name("fake_pmu.c")
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-ldl", "-o", library], check=True)
    test.env["LD_PRELOAD"] = str(library)
    if reason := test.json("profile", "--list")["cpu"]["unavailable"].get("instructions"):
        test.skipTest(reason)
