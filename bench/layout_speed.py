"""Translated code, views and conversions, each beside what a person would write by hand."""

import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import product
from product import BINARY, ROOT, Platform
from ratios import paired_ratio

SOURCES = ROOT / "bench" / "layouts"
HIMENO = ROOT / "examples" / "himeno_directive"
# For each program: its baseline, and the least speed wanted relative to that.
PROGRAMS = {
    "translated": ("by hand", 0.97),
    "views": ("raw pointers", 0.98),
    "conversion": ("memcpy", 0.70),
}
COLUMNS = [
    "What",
    "Case",
    "Compiler",
    "Baseline",
    "Baseline (ms)",
    "Ours (ms)",
    "Speed, ours over baseline",
    "95% interval",
    "Target",
]
# With no fused operations, two forms of one loop give the same bits.
EXACT = "-ffp-contract=off"


def translate(source: Path, output: Path, *options: str) -> Path:
    command = [str(BINARY), "transform", str(source), "-o", str(output), *options]
    subprocess.run(command, check=True, capture_output=True)
    return output


def c_objects(platform: Platform, folder: Path) -> list[str]:
    himeno = HIMENO / "himeno.c"
    units: dict[Path, list[str]] = {
        translate(himeno, folder / "fixed.c", "--set=ORDER=2314"): ["-Dhimeno=himeno_fixed"],
        translate(himeno, folder / "auto.c"): ["-Dhimeno=himeno_auto", "-DORDER=2314"],
        translate(SOURCES / "particles.c", folder / "particles.c"): [],
        SOURCES / "by_hand.c": [],
        HIMENO / "reference.c": [],
    }
    objects = [str(folder / f"{source.stem}.o") for source in units]
    for (source, macros), output in zip(units.items(), objects):
        command = [platform.driver, *platform.flags, EXACT, *macros, "-x", "c", "-c", str(source)]
        subprocess.run([*command, "-o", output], check=True)
    return objects


def run_program(name: str, platform: Platform) -> dict[str, list[tuple[float, float]]]:
    """For each case, the baseline's time and ours in every round, in milliseconds."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        program = f"{folder}/{name}"
        inputs = [f"{SOURCES}/{name}.cpp", f"{SOURCES}/main.cpp"]
        inputs += c_objects(platform, Path(folder)) if name == "translated" else []
        command = [*platform.compile_command, EXACT, f"-I{ROOT}", f"-I{ROOT}/kernels/include"]
        subprocess.run([*command, "-Wno-pass-failed", *inputs, "-o", program], check=True)
        environment = os.environ | {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": str(platform.cores)}
        output = subprocess.check_output([program], env=environment, text=True)
    rounds = defaultdict(list)
    for line in output.splitlines():
        baseline_ns, ours_ns, case = line.split(maxsplit=2)
        rounds[case].append((float(baseline_ns) / 1e6, float(ours_ns) / 1e6))
    return rounds


def rows_of(name: str, platform: Platform) -> list[list[str]]:
    baseline_name, target = PROGRAMS[name]
    rows = []
    for case, rounds in run_program(name, platform).items():
        baseline, ours = (list(times) for times in zip(*rounds))
        speed = paired_ratio(baseline, ours)
        times = [f"{median(baseline):.2f}", f"{median(ours):.2f}"]
        ratio = [f"{speed.median:.3f}", f"{speed.low:.3f} to {speed.high:.3f}"]
        rows.append(
            [name, case, platform.driver, baseline_name, *times, *ratio, f"{target:.2f} or more"]
        )
    return rows


def tables() -> list[tuple[list[str], list[list[str]]]]:
    platforms = product.platforms()
    return [(COLUMNS, [row for name in PROGRAMS for p in platforms for row in rows_of(name, p)])]
