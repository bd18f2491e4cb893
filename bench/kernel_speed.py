"""Tuned suite kernels beside hand-written OpenMP, timed by the programs in harness/."""

import json
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import product
from product import ROOT, Platform
from ratios import paired_ratio

# The least speed wanted, relative to the hand-written code.
TARGETS = {"triad": 0.95, "jacobi": 1.0, "stencil7": 1.0, "himeno": 1.0}
COLUMNS = [
    "Kernel",
    "Compiler",
    "Hand-written (ms)",
    "Tuned (ms)",
    "Speed, tuned over hand-written",
    "95% interval",
    "Target",
    "Settings",
]

Settings = dict[str, int | str | bool]


def as_arguments(values: Settings) -> list[str]:
    return [f"{k}={int(v) if isinstance(v, bool) else v}" for k, v in values.items()]


def compile_harness(kernel: str, platform: Platform, program: Path) -> None:
    harness = ROOT / "bench" / "harness"
    sources = [harness / f"{kernel}.cpp", harness / "main.cpp", ROOT / "tuner/kernel/layout.cpp"]
    command = [*platform.compile_command, f"-I{ROOT}", f"-I{ROOT}/kernels/include"]
    subprocess.run([*command, *sources, "-lfmt", "-o", program], check=True)


def run_harness(program: Path, cores: int, values: Settings) -> dict[str, list[float]]:
    """Each contender's time in every round, in milliseconds."""
    environment = os.environ | {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": str(cores)}
    command = [str(program), *as_arguments(values)]
    output = subprocess.check_output(command, env=environment, text=True)
    times_ms = defaultdict(list)
    for line in output.splitlines():
        time_ns, name = line.split(maxsplit=1)
        times_ms[name].append(float(time_ns) / 1e6)
    return times_ms


def measure(kernel: str, platform: Platform, rounds: int, budget: str | None) -> list[str]:
    """One row of the table. The speed is relative to the faster hand-written form."""
    options = ["--budget", budget] if budget else []
    settings = product.sweep(kernel, platform, *options)["settings"]
    problem = json.loads((ROOT / "kernels/suite" / kernel / "kernel.json").read_text())["problem"]
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        program = Path(folder) / kernel
        compile_harness(kernel, platform, program)
        times_ms = run_harness(program, platform.cores, problem | settings | {"rounds": rounds})
    tuned = times_ms.pop("tuned")
    speed = paired_ratio(min(times_ms.values(), key=median), tuned)
    return [
        kernel,
        platform.driver,
        ", ".join(f"{name} {median(times):.2f}" for name, times in sorted(times_ms.items())),
        f"{median(tuned):.2f}",
        f"{speed.median:.3f}",
        f"{speed.low:.3f} to {speed.high:.3f}",
        f"{TARGETS[kernel]:.2f} or more",
        f"`{' '.join(as_arguments(settings))}`",
    ]
