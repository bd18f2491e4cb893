"""A cold sweep of blur beside a plain loop that compiles each variant and runs it seven times.

If KERNEL_TUNER is a command that sweeps blur with Kernel Tuner and prints its `seconds` as JSON,
that takes the loop's place.
"""

import ctypes
import itertools
import json
import os
import random
import shlex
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
    "Peer",
    "Its time (s)",
    "crosstune (s)",
    "Time, crosstune over the peer",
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


def kernel_tuner_seconds(command: str) -> float:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        result = json.loads(subprocess.check_output(shlex.split(command), cwd=folder))
    if result["variants"] != VARIANTS:
        raise BenchError(f"Kernel Tuner tried {result['variants']} variants, not {VARIANTS}")
    return float(result["seconds"])


def sweep_seconds(platform: Platform) -> float:
    start = time.perf_counter()
    counts = product.sweep(str(BLUR), platform)["counts"]
    seconds = time.perf_counter() - start
    if counts.get("ok") != VARIANTS:
        raise BenchError(f"the sweep of blur gave {counts}, not {VARIANTS} correct variants")
    return seconds


def measure(platform: Platform) -> list[str]:
    """One row of the table."""
    peer = os.environ.get("KERNEL_TUNER")
    loops, sweeps = [], []
    for _ in range(PAIRS):
        sweeps.append(sweep_seconds(platform))
        loops.append(kernel_tuner_seconds(peer) if peer else plain_loop_seconds(platform))
    ratio = paired_ratio(sweeps, loops)
    return [
        f"blur, {VARIANTS} variants",
        platform.driver,
        "Kernel Tuner" if peer else "A plain loop",
        f"{median(loops):.2f}",
        f"{median(sweeps):.2f}",
        f"{ratio.median:.2f}",
        f"{ratio.low:.2f} to {ratio.high:.2f}",
        "0.33 of Kernel Tuner",
    ]
