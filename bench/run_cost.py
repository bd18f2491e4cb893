"""What `crosstune run` adds to a program's start, and to each of its launches.

The sweep gives the program's one region one thread, which is the costliest plan, since its calls
are timed. The plain program is given one thread too, so that both do the same.
"""

import json
import os
import subprocess
import tempfile
import time
from statistics import median

from product import BINARY, ROOT, BenchError

COLUMNS = ["Compiler", "What", "Plain", "With `run`", "Added", "Target"]


def compare(plain: list[float], tuned: list[float], unit: str) -> list[str]:
    added = median(b - a for a, b in zip(plain, tuned))
    digits = 1 if unit == "ms" else 0
    return [f"{value:.{digits}f} {unit}" for value in (median(plain), median(tuned), added)]


def rows_for(compiler: str, folder: str) -> list[list[str]]:
    program = f"{folder}/{compiler}"
    source = ROOT / "bench" / "preload" / "launches.c"
    subprocess.run([compiler, "-O2", "-fopenmp", source, "-o", program], check=True)
    environment = os.environ | {"CROSSTUNE_DB": f"{folder}/results.db"}
    sweep = [str(BINARY), "sweep", "--json", "--", program]
    result = json.loads(subprocess.check_output(sweep, env=environment, cwd=folder))["results"][0]
    if not result["application"]["kept"]:
        raise BenchError("the sweep kept no change, so there is nothing to time")
    lines: list[tuple[list[str], dict[str, str]]] = [
        ([program], {"OMP_NUM_THREADS": "1"}),
        ([str(BINARY), "run", "--", program], {}),
    ]
    launches: list[list[float]] = [[], []]
    starts: list[list[float]] = [[], []]
    for _ in range(31):
        for side, (line, variables) in enumerate(lines):
            printed = subprocess.check_output(line, env=environment | variables)
            launches[side].append(float(printed.split()[1]))
            start = time.perf_counter()
            subprocess.check_output(line, env=environment | variables | {"BATCHES": "1"})
            starts[side].append(1e3 * (time.perf_counter() - start))
    return [
        [compiler, "A launch", *compare(launches[0], launches[1], "ns"), "100 ns"],
        [compiler, "Start-up", *compare(starts[0], starts[1], "ms"), "10 ms"],
    ]


def tables() -> list[tuple[list[str], list[list[str]]]]:
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        return [(COLUMNS, rows_for("gcc", folder) + rows_for("clang", folder))]
