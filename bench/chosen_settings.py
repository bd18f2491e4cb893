"""How good the settings are that sweeps choose, when a plain loop times them together."""

import ctypes
import json
import random
import subprocess
import tempfile
import time
from array import array
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import product
from product import BINARY, ROOT, Platform

BLUR = ROOT / "tests" / "cases" / "blur"
CROSSOVER = ROOT / "tests" / "cases" / "crossover"
SWEEPS = 10
Table = tuple[list[str], list[list[str]]]


def load(source: Path, settings: dict[str, Any], platform: Platform, folder: str) -> ctypes.CDLL:
    library = tempfile.mktemp(".so", dir=folder)
    macros = [f"-D{name}={value}" for name, value in settings.items()]
    flags = ["-fPIC", "-shared", *macros]
    subprocess.run([*platform.compile_command, *flags, source, "-o", library], check=True)
    return ctypes.CDLL(library)


def losses(calls: list[Callable[[], None]], passes: int) -> list[float]:
    """How much longer each takes than the fastest, by the median of its ratios within a pass."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(passes):
        for position in random.sample(range(len(calls)), len(calls)):
            calls[position]()
            start = time.perf_counter()
            calls[position]()
            times[position].append(time.perf_counter() - start)
    ratios = [median(a / b for a, b in zip(own, times[0])) for own in times]
    return [ratio / min(ratios) - 1 for ratio in ratios]


def address(values: "array[float]") -> ctypes.c_void_p:
    return ctypes.c_void_p(values.buffer_info()[0])


def repeated_sweeps(platform: Platform, folder: str) -> Table:
    picks = [product.sweep(str(BLUR), platform)["settings"] for _ in range(SWEEPS)]
    distinct = [pick for i, pick in enumerate(picks) if pick not in picks[:i]]
    problem = json.loads((BLUR / "kernel.json").read_text())["problem"]
    nx, ny = problem["nx"], problem["ny"]
    blurred, image = (array("f", [1.0]) * ((nx + 2) * (ny + 2)) for _ in range(2))
    functions = [load(BLUR / "blur.cpp", pick, platform, folder).blur for pick in distinct]
    lost = losses([partial(f, address(blurred), address(image), nx, ny) for f in functions], 500)
    rows = [
        [" ".join(f"{k}={v}" for k, v in pick.items()), str(picks.count(pick)), f"{loss:.1%}"]
        for pick, loss in zip(distinct, lost)
    ]
    return ["Settings of blur", "Sweeps that chose them", "Slower than the best of them"], rows


def range_rule(platform: Platform, folder: str) -> Table:
    common = ["--platform", platform.name, "--db", f"{folder}/range.db", "--json"]
    line = [str(BINARY), "sweep", str(CROSSOVER), "--problem", "n=16..256k", *common]
    (report,) = json.loads(subprocess.check_output(line))["ranges"]
    source = CROSSOVER / "roots.cpp"
    functions = [load(source, {"PARALLEL": on}, platform, folder).roots_repeated for on in (0, 1)]
    given, taken = (array("d", [2.0]) * (1 << 18) for _ in range(2))
    sizes = {round(2 ** (4 + 14 * (step + 0.5) / 40)) for step in range(40)} - set(report["sizes"])
    rows: dict[str, list[float]] = {"The range's steps": [], "One thread": [], "All threads": []}
    for n in sorted(sizes):
        asked = [str(BINARY), "best", str(CROSSOVER), "--problem", f"n={n}", *common]
        chosen = json.loads(subprocess.check_output(asked))["settings"]["PARALLEL"]
        arguments = (address(taken), address(given), n, 1 + 100_000 // (n + 500))
        lost = losses([partial(function, *arguments) for function in functions], 51)
        for row, position in zip(rows.values(), (chosen, 0, 1)):
            row.append(lost[position])
    heading = f"{len(sizes)} sizes, from {len(report['sizes'])} others"
    return [heading, "Mean loss", "Worst loss"], [
        [name, f"{mean(lost):.1%}", f"{max(lost):.1%}"] for name, lost in rows.items()
    ]


def tables() -> Iterator[Table]:
    platform = next(found for found in product.platforms() if found.compiler == "gcc")
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        yield repeated_sweeps(platform, folder)
        yield range_rule(platform, folder)
