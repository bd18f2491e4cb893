"""Building spaces, beside nested Python loops that check each constraint as early as they can."""

import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

from product import BINARY, BenchError
from recorded_spaces import SHARED

RUNS = 9
T1 = SHARED / "data" / "benchmark_hub" / "t1"
# With the time that Kernel Tuner 1.4 took on two such cores. It is not run here.
SPACES = {
    T1 / "convolution_milo.json": 0.03,
    T1 / "dedispersion_milo.json": 0.06,
    T1 / "gemm_milo.json": 0.74,
    T1 / "hotspot_milo.json": 0.88,
    SHARED / "cases" / "spaces" / "nested-tiles.json": 32,
}
COLUMNS = [
    "Space",
    "Valid",
    "Build (ms)",
    "Whole command (ms)",
    "Peak memory (MB)",
    "Python loops over build",
    "Kernel Tuner, as recorded, over build",
]


def read_space(file: Path) -> tuple[dict[str, Any], list[str]]:
    document = json.loads(file.read_text())
    if space := document.get("ConfigurationSpace"):
        parameters = {entry["Name"]: entry["Values"] for entry in space["TuningParameters"]}
        return parameters, [condition["Expression"] for condition in space["Conditions"]]
    return document["parameters"], document["constraints"]


def count_in_python(file: Path) -> tuple[int, float]:
    parameters, constraints = read_space(file)
    clauses = []
    bound: set[str] = set()
    for name, values in parameters.items():
        bound.add(name)
        ready = [text for text in constraints if bound >= set(compile(text, "", "eval").co_names)]
        constraints = [text for text in constraints if text not in ready]
        clauses += [f"for {name} in {values}", *(f"if ({text})" for text in ready)]
    start = time.perf_counter()
    count = eval(f"sum(1 {' '.join(clauses)})")
    return count, time.perf_counter() - start


def run_once(file: Path) -> tuple[Any, float, float]:
    """The report, the command's seconds, and its peak megabytes."""
    start = time.perf_counter()
    command = [str(BINARY), "space", str(file), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise BenchError(f"crosstune space {file} failed")
    return json.loads(text), time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(file: Path, peer_s: float) -> list[str]:
    reports, seconds, megabytes = zip(*(run_once(file) for _ in range(RUNS)))
    count, python_s = count_in_python(file)
    if reports[0]["valid"] != count:
        raise BenchError(f"{file} has {count} points, not {reports[0]['valid']}")
    build_s = median(report["build_s"] for report in reports)
    return [
        file.stem,
        f"{count:,}",
        f"{build_s * 1e3:.2f}",
        f"{median(seconds) * 1e3:.0f}",
        f"at most {max(megabytes):.0f}",
        f"{python_s / build_s:.0f}",
        f"{peer_s / build_s:.0f}",
    ]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    return [(COLUMNS, [measure(file, peer_s) for file, peer_s in SPACES.items()])]
