"""A cold sweep of blur beside a plain loop that compiles each variant and runs it seven times."""

import ctypes
import itertools
import json
import random
import subprocess
import tempfile
import time
from array import array
from statistics import median
from typing import Any

import product
from product import ROOT, BenchError, Platform
from ratios import paired_ratio

BLUR = ROOT / "tests" / "cases" / "blur"
VARIANTS = 40
CALLS = 7
PAIRS = 3
COLUMNS = [
    "Cold sweep",
    "Compiler",
    "Plain loop (s)",
    "crosstune (s)",
    "Time, crosstune over loop",
    "Range",
    "Target",
]


def variants_of(manifest: Any) -> list[dict[str, Any]]:
    parameters = manifest["parameters"]
    space = [dict(zip(parameters, values)) for values in itertools.product(*parameters.values())]
    valid = [point for point in space if 32 <= point["TILE_X"] * point["TILE_Y"] <= 16384]
    if len(valid) != VARIANTS:
        raise BenchError(f"{BLUR} has {len(valid)} variants, not {VARIANTS}")
    return valid


def plain_loop_seconds(platform: Platform) -> float:
    """Only compiling, loading and calling count: it verifies nothing and stores nothing."""
    manifest = json.loads((BLUR / "kernel.json").read_text())
    nx, ny = manifest["problem"]["nx"], manifest["problem"]["ny"]
    blurred = array("f", [0.0]) * (nx * ny)
    image = array("f", (random.random() for _ in range((nx + 2) * (ny + 2))))
    pointers = [ctypes.c_void_p(values.buffer_info()[0]) for values in (blurred, image)]
    command = [*platform.compile_command, "-fPIC", "-shared", str(BLUR / "blur.cpp")]
    variants = variants_of(manifest)
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        start = time.perf_counter()
        for number, settings in enumerate(variants):
            library = f"{folder}/{number}.so"
            macros = [f"-D{name}={value}" for name, value in settings.items()]
            subprocess.run([*command, *macros, "-o", library], check=True)
            blur = ctypes.CDLL(library).blur
            for _ in range(CALLS):
                blur(*pointers, nx, ny)
        return time.perf_counter() - start


def sweep_seconds(platform: Platform) -> float:
    start = time.perf_counter()
    counts = product.sweep(str(BLUR), platform)["counts"]
    seconds = time.perf_counter() - start
    if counts.get("ok") != VARIANTS:
        raise BenchError(f"the sweep of blur gave {counts}, not {VARIANTS} correct variants")
    return seconds


def measure(platform: Platform) -> list[str]:
    """One row of the table."""
    loops, sweeps = [], []
    for _ in range(PAIRS):
        sweeps.append(sweep_seconds(platform))
        loops.append(plain_loop_seconds(platform))
    ratio = paired_ratio(sweeps, loops)
    return [
        f"blur, {VARIANTS} variants",
        platform.driver,
        f"{median(loops):.2f}",
        f"{median(sweeps):.2f}",
        f"{ratio.median:.2f}",
        f"{ratio.low:.2f} to {ratio.high:.2f}",
        "0.60 or less",
    ]
