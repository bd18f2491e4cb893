"""What the profiler's hook adds to a launch, beside the same launch with it compiled out."""

import os
import subprocess
import tempfile
from statistics import median

import product
from product import BINARY, ROOT, Platform
from ratios import paired_ratio

SOURCE = ROOT / "bench" / "profiling" / "launches.cpp"
# For each case: CROSSTUNE_PROFILE, and the most that it may add, in nanoseconds.
CASES = {"off": ("0", 5), "time alone": ("1", 1000)}
COLUMNS = [
    "Profiling",
    "Compiler",
    "OpenMP",
    "Compiled out (ns)",
    "Compiled in (ns)",
    "Added (ns)",
    "95% interval",
    "Target",
]


def build(platform: Platform, openmp: bool, folder: str) -> str:
    command = [*platform.compile_command, f"-I{ROOT}/kernels/include", "-Wno-pass-failed"]
    if not openmp:
        # Entering a parallel region costs, and varies, far more than the hook does.
        command.remove("-fopenmp")
    bare, program = f"{folder}/bare.o", f"{folder}/launches"
    subprocess.run([*command, "-DCROSSTUNE_NO_PROFILE", "-c", str(SOURCE), "-o", bare], check=True)
    subprocess.run([*command, str(SOURCE), bare, "-ldl", "-o", program], check=True)
    return program


def row_of(case: str, platform: Platform, openmp: bool, program: str) -> list[str]:
    switch, target = CASES[case]
    out = f"{program}.{switch}.json"
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CROSSTUNE_PROFILE")}
    environment |= {
        "CROSSTUNE_PROFILE": switch,
        "CROSSTUNE_PROFILE_LIBRARY": str(BINARY.parent / "libcrosstune_profiler.so"),
        "CROSSTUNE_PROFILE_OUT": out,
    }
    lines = subprocess.check_output([program], env=environment, text=True).splitlines()
    if os.path.exists(out) != (switch == "1"):
        raise product.BenchError(f"the profiler was not in the state that {case!r} measures")
    rounds = [line.split() for line in lines]
    bare, hooked = ([float(times[side]) for times in rounds] for side in (0, 1))
    ratio = paired_ratio(hooked, bare)
    added, low, high = ((r - 1) * median(bare) for r in (ratio.median, ratio.low, ratio.high))
    figures = [f"{value:.1f}" for value in (median(bare), median(hooked), added)]
    figures += [f"{low:.1f} to {high:.1f}", f"under {target}"]
    return [case, platform.driver, "yes" if openmp else "no", *figures]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    rows = []
    for platform in product.platforms():
        for openmp in (True, False):
            with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
                program = build(platform, openmp, folder)
                rows += [row_of(case, platform, openmp, program) for case in CASES]
    return [(COLUMNS, rows)]
