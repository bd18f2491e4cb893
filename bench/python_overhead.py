#!/usr/bin/env python3
"""`crosstune.tune` beside the command, on the same kernel, with nothing known and nothing cached.

It needs a Python with NumPy: CROSSTUNE_PYTHON, or else Debian's. That one's start is timed too.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

from product import BINARY, ROOT, BenchError
from ratios import paired_ratio

PYTHON = os.environ.get("CROSSTUNE_PYTHON", "/usr/bin/python3")
BLUR = ROOT / "tests/cases/blur"
VARIANTS = 40
PAIRS = int(os.environ.get("CROSSTUNE_BENCH_PAIRS", 7))

FOLDER = f"""
import json, crosstune
print(json.dumps(crosstune.tune("{BLUR}", platforms="gcc").report))
"""
ARRAYS = f"""
import json, numpy as np, crosstune
kernel = json.load(open("{BLUR}/kernel.json"))
nx, ny = kernel["problem"]["nx"], kernel["problem"]["ny"]
image = np.random.default_rng(0).random((ny + 2, nx + 2), dtype=np.float32)
expected = sum(image[y : y + ny, x : x + nx] for y, x in np.ndindex(3, 3)) / np.float32(9)
result = crosstune.tune(
    "{BLUR}/blur.cpp", "blur", (nx, ny), [np.zeros_like(expected), image, nx, ny],
    kernel["parameters"], constraints=kernel["constraints"], default=kernel["default"],
    answer=[expected, None, None, None], rtol=1e-5, atol=1e-6, platforms="gcc")
print(json.dumps(result.report))
"""
LARGE = """
import json, resource, time, numpy as np, crosstune
large = np.arange(250_000_000, dtype=np.int32)
source = "void last(int* out, const int* x, long n) { out[0] = x[n - BACK]; }"
peak = lambda: 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
before, start = peak(), time.perf_counter()
result = crosstune.tune(source, "last", None, [np.zeros(1, np.int32), large, large.size],
                        {"BACK": [1, 2]}, answer=[large[-1:], None, None], platforms="gcc")
print(json.dumps({**result.report, "seconds": time.perf_counter() - start,
                  "growth": (peak() - before) / large.nbytes}))
"""


def run_cold(command: list[str], counts: dict[str, int]) -> dict[str, float]:
    """Its report, with the seconds that it took and the database's size."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("CROSSTUNE_")} | {
            "XDG_CACHE_HOME": f"{folder}/cache",
            "XDG_STATE_HOME": f"{folder}/state",
            "CROSSTUNE_DB": f"{folder}/results.db",
            "CROSSTUNE_PROGRAM": str(BINARY),
            "PYTHONPATH": str(ROOT / "clients/python"),
        }
        start = time.perf_counter()
        done = subprocess.run(command, env=environment, check=True, capture_output=True)
        figures = {"whole_s": time.perf_counter() - start}
        figures["stored"] = sum(path.stat().st_size for path in Path(folder).glob("results.db*"))
    report = json.loads(done.stdout)
    if report["results"][0]["counts"] != counts:
        raise BenchError(f"a sweep gave {report['results'][0]['counts']}, not {counts}")
    return {**report, **figures}


def tables() -> list[tuple[list[str], list[list[str]]]]:
    ways = {
        "command": [str(BINARY), "sweep", str(BLUR), "--platform=gcc", "--json"],
        "its folder": [PYTHON, "-c", FOLDER],
        "NumPy arrays": [PYTHON, "-c", ARRAYS],
    }
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    for turn in range(PAIRS):
        for name in [*ways, *ways][turn % len(ways) :][: len(ways)]:
            seconds[name].append(run_cold(ways[name], {"ok": VARIANTS})["whole_s"])
    rows = []
    for name in list(ways)[1:]:
        ratio = paired_ratio(seconds[name], seconds["command"])
        times = [f"{median(seconds[way]):.2f}" for way in ("command", name)]
        interval = f"{ratio.low:.2f} to {ratio.high:.2f}"
        rows.append([f"blur, from {name}", *times, f"{ratio.median:.2f}", interval, "1.10 or less"])
    large = run_cold([PYTHON, "-c", LARGE], {"ok": 1, "wrong_result": 1})
    row = [f"{large['seconds']:.1f}", f"{large['growth']:.3f}", f"{large['stored'] / 1e6:.2f}"]
    return [
        (["Kernel", "Command, s", "tune, s", "tune over command", "Interval", "Target"], rows),
        (["Array", "tune, s", "Python's growth over the array", "Database, MB"], [["1 GB", *row]]),
    ]


if __name__ == "__main__":
    for columns, table in tables():
        print("\n".join(f"| {' | '.join(line)} |" for line in (columns, *table)), end="\n\n")
