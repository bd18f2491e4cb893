"""The algorithms beside the hand-written OpenMP loops that they replace."""

import math
import os
import subprocess
import tempfile
from itertools import groupby
from statistics import median

import product
from product import ROOT, Platform
from ratios import paired_ratio

# For each program, the longest time wanted relative to the loop's.
PROGRAMS = {"streams": 1.02, "stepper": 1.05}
COLUMNS = [
    "Case",
    "Elements",
    "Compiler",
    "By hand (ms)",
    "Algorithm (ms)",
    "Time, algorithm over by hand",
    "95% interval",
    "Target",
]


def timed_pairs(name: str, platform: Platform) -> list[list[str]]:
    """For every round, the loop's time and the algorithm's in nanoseconds, and the case."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        sources = [f"bench/algorithms/{name}.cpp", "bench/layouts/main.cpp"]
        command = [*platform.compile_command, "-I.", "-Ikernels/include", *sources]
        subprocess.run([*command, "-o", f"{folder}/{name}"], cwd=ROOT, check=True)
        threads = {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": str(platform.cores)}
        output = subprocess.check_output([f"{folder}/{name}"], env=os.environ | threads, text=True)
    return [line.split(maxsplit=2) for line in output.splitlines()]


def condensed(times: list[float]) -> list[float]:
    """The medians of at most 200 runs of rounds. An exact interval for thousands takes minutes."""
    length = math.ceil(len(times) / 200)
    return [median(times[at : at + length]) for at in range(0, len(times), length)]


def rows_of(name: str, platform: Platform) -> list[list[str]]:
    rows = []
    for case, rounds in groupby(timed_pairs(name, platform), key=lambda pair: pair[2]):
        pairs = list(rounds)
        by_hand, ours = (condensed([float(pair[side]) / 1e6 for pair in pairs]) for side in (0, 1))
        time = paired_ratio(ours, by_hand)
        what, count = case.rsplit(maxsplit=1)
        times = [f"{median(by_hand):.3f}", f"{median(ours):.3f}"]
        ratio = [f"{time.median:.3f}", f"{time.low:.3f} to {time.high:.3f}"]
        target = f"{PROGRAMS[name]:.2f} or less"
        rows.append([what, f"{int(count):,}", platform.driver, *times, *ratio, target])
    return rows


def tables() -> list[tuple[list[str], list[list[str]]]]:
    platforms = product.platforms()
    return [(COLUMNS, [row for name in PROGRAMS for p in platforms for row in rows_of(name, p)])]
