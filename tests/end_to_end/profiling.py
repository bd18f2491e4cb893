"""What the profiler's tests share."""

import subprocess
from pathlib import Path

from harness import BINARY

LIBRARY = Path(BINARY).parent / "libcrosstune_profiler.so"


def obstacle(test):
    return test.json("profile", "--list")["cpu"]["unavailable"].get("instructions", "")


def use_fake_pmu(test):
    library = test.folder / "fake_pmu.so"
    source = Path(__file__).with_name("fake_pmu.c")
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-ldl", "-o", library], check=True)
    test.env["LD_PRELOAD"] = str(library)
    if "libpfm4" in obstacle(test):
        # Every event counts the same, so any CPU's list of them serves.
        test.env["LIBPFM_FORCE_PMU"] = "amd64_fam17h_zen2"
    if reason := obstacle(test):
        test.skipTest(reason)
